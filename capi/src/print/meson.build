capi_sources += files('events.cpp', 'printer.cpp', 'row_reader.cpp', 'rows.cpp')
