format_source = files('format.cpp')
base_sources = format_source + files('log.cpp', 'options.cpp', 'quantity.cpp', 'text.cpp', 'time.cpp')
