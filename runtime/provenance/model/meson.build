runtime_sources += files('announcer.cpp', 'live_set.cpp', 'trace.cpp')
