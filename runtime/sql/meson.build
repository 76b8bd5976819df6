# The archive, as the shared library would export thousands of PostgreSQL's symbols, and as some of
# its calls are led to parser_heap.cpp.
cpp.has_header('pg_query.h', required: true)
pg_query_original = run_command(
  cpp.cmd_array(), '-print-file-name=libpg_query.a', check: true,
).stdout().strip()
assert(pg_query_original.startswith('/'), 'SQL needs the static library libpg_query.a')
pg_query = custom_target(
  'pg_query',
  input: ['parser_heap.symbols', pg_query_original],
  output: 'libpg_query.a',
  command: [find_program('objcopy'), '--redefine-syms=@INPUT0@', '@INPUT1@', '@OUTPUT@'],
)
layer_dependencies += declare_dependency(link_with: pg_query)
bundled_archives += pg_query

layers += static_library(
  'sql',
  'aggregates.cpp',
  'binder.cpp',
  'compile.cpp',
  'describe.cpp',
  'draft.cpp',
  'flow.cpp',
  'functions.cpp',
  'grouping.cpp',
  'join.cpp',
  'lag.cpp',
  'literals.cpp',
  'operators.cpp',
  'parser.cpp',
  'parser_heap.cpp',
  'planner.cpp',
  'refusal.cpp',
  'select.cpp',
  'source.cpp',
  'stream.cpp',
  'table.cpp',
  'term.cpp',
  'time_bound.cpp',
  'tokens.cpp',
  'tree.cpp',
  'typing.cpp',
  'windowing.cpp',
  dependencies: [fmt, cctz, threads],
  cpp_pch: precompiled_header,
  kwargs: layer_defaults,
)
