base_sources = files('options.cpp', 'quantity.cpp', 'text.cpp', 'time.cpp')
