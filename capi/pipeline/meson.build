capi_sources += files('function.cpp', 'open.cpp', 'pull.cpp', 'push.cpp')
