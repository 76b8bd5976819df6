runtime_sources += files('window_grid.cpp')
