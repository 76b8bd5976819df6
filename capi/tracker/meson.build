capi_sources += files('handles.cpp', 'rows.cpp', 'tracker.cpp')
