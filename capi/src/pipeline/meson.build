capi_sources += files('function.cpp')
if get_option('sql')
  capi_sources += files(
    'checkpoint.cpp', 'open.cpp', 'pull.cpp', 'push.cpp', 'push_arrow.cpp', 'why.cpp',
    'change.cpp', 'why_not.cpp',
  )
else
  capi_sources += files('no_sql.cpp')
endif
