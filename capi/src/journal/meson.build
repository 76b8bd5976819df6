capi_sources += files('journal.cpp', 'stat.cpp')
if get_option('sql')
  capi_sources += files('outline.cpp', 'queries.cpp', 'sample.cpp', 'summary.cpp', 'what_if.cpp')
else
  capi_sources += files('no_sql.cpp')
endif
