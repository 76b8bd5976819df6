capi_sources += files('journal.cpp')
