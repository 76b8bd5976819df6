capi_sources += files('ancestry.cpp', 'handles.cpp', 'rows.cpp', 'tracker.cpp')
