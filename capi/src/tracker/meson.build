capi_sources += files('ancestry.cpp', 'handles.cpp', 'restart.cpp', 'rows.cpp', 'tracker.cpp')
