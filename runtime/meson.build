cctz = cpp.find_library('cctz', has_headers: 'cctz/time_zone.h')
layer_dependencies += cctz

rows_layer = static_library(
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
layers += rows_layer

subdir('sql')
subdir('engine')
subdir('tracker')
