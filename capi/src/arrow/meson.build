capi_sources += files('export.cpp')
if get_option('sql')
  capi_sources += files('import.cpp', 'push.cpp')
endif
