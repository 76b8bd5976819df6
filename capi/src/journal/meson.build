capi_sources += files('journal.cpp', 'stat.cpp')
if get_option('sql')
  capi_sources += files('queries.cpp', 'summary.cpp', 'what_if.cpp')
else
  capi_sources += files('no_sql.cpp')
endif
