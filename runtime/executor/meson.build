runtime_sources += files('call_log.cpp', 'executor.cpp', 'make_operators.cpp', 'memory_limit.cpp')
