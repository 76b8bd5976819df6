runtime_sources += files('archive.cpp')
