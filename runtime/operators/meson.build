runtime_sources += files(
  'dataflow.cpp',
  'grid_window.cpp',
  'join.cpp',
  'join_output.cpp',
  'lag.cpp',
  'operator.cpp',
  'session_window.cpp',
  'stateless.cpp',
  'table.cpp',
  'table_jumps.cpp',
  'union.cpp',
  'window.cpp',
)
