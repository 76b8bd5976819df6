runtime_sources += files('column.cpp', 'columns.cpp', 'validation.cpp')
