capi_sources += files('export.cpp', 'import.cpp', 'push.cpp')
