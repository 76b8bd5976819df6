capi_sources = files(
  'checkpoint.cpp', 'explanation.cpp', 'guard.cpp', 'logger.cpp', 'options.cpp', 'rows.cpp',
)
subdir('arrow')
subdir('feed')
subdir('journal')
subdir('pipeline')
subdir('print')
subdir('tracker')
layers += static_library(
  'capi', capi_sources, dependencies: fmt, cpp_pch: precompiled_header, kwargs: layer_defaults,
)
