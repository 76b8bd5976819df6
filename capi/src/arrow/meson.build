capi_sources += files('export.cpp', 'exported.cpp')
if get_option('sql')
  capi_sources += files('explanations.cpp', 'import.cpp')
endif
