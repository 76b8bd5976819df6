subdir('base')

# One library for most folders, because each library compiles the precompiled header again.
runtime_sources = base_sources
runtime_dependencies = [fmt, threads]
subdir('columns')
subdir('provenance/model')
subdir('provenance/tracker')
subdir('print')
if get_option('sql')
  cctz = cpp.find_library('cctz', has_headers: 'cctz/time_zone.h')
  sql_dependencies = [cctz, dependency('re2'), dependency('simdjson')]
  layer_dependencies += sql_dependencies
  runtime_dependencies += sql_dependencies
  foreach folder : [
    'expr', 'plan', 'syntax', 'sql', 'provenance/columnar', 'checkpoint', 'state', 'aggregates',
    'results', 'operators', 'executor', 'recovery', 'exchange', 'pipeline', 'questions', 'change',
  ]
    subdir(folder)
  endforeach
endif

runtime = static_library(
  'runtime',
  runtime_sources,
  dependencies: runtime_dependencies,
  cpp_args: '-ftree-vectorize',  # at -O2, GCC leaves loops of unknown length scalar
  cpp_pch: precompiled_header,
  kwargs: layer_defaults,
)
layers += runtime
# The connectors and the command read and spell times and text with the library's own code.
base_objects = runtime.extract_objects(base_sources)
