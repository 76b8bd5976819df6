runtime_sources += files('announced.cpp', 'outbox.cpp', 'reporter.cpp', 'reporter_recovery.cpp')
