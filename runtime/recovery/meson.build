runtime_sources += files('backlog.cpp', 'checkpoint_file.cpp', 'lost_rows.cpp', 'recovery.cpp')
