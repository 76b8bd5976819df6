runtime_sources += files('builtin_aggregates.cpp', 'holistic.cpp')
