system_sources = files('system.cpp')
forward_sources += system_sources
