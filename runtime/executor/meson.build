runtime_sources += files('call_log.cpp', 'executor.cpp', 'make_operators.cpp', 'memory_limit.cpp')
runtime_sources += files('run_history.cpp', 'shared_stats.cpp')
