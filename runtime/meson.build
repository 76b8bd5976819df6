layers += static_library(
  'rows',
  'base/options.cpp',
  'base/quantity.cpp',
  'base/text.cpp',
  'base/time.cpp',
  'rows/column.cpp',
  'rows/columns.cpp',
  'rows/validation.cpp',
  dependencies: fmt,
  kwargs: layer_defaults,
)

if get_option('sql')
  cctz = cpp.find_library('cctz', has_headers: 'cctz/time_zone.h')
  layer_dependencies += cctz
  subdir('sql')
  subdir('engine')
endif
subdir('tracker')
