runtime_sources += files('column.cpp', 'columns.cpp', 'order.cpp', 'validation.cpp')
