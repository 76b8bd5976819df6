runtime_sources += files('pipeline.cpp', 'staged_rows.cpp')
