# Links libpg_query's static archive: its shared library would export thousands of PostgreSQL's
# symbols, and objcopy must redirect some of its calls to parser_heap.cpp.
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

# Planning takes a few milliseconds, so the planner is built for a quick compile.
planner_options = get_option('optimization') in ['2', '3'] ? ['optimization=1'] : []

layers += static_library(
  'sql',
  'aggregates.cpp',
  'binder.cpp',
  'bound_expr.cpp',
  'compile.cpp',
  'describe.cpp',
  'from_item.cpp',
  'functions.cpp',
  'grouping.cpp',
  'holding.cpp',
  'interval_days.cpp',
  'join.cpp',
  'lag.cpp',
  'lint.cpp',
  'lint_empty_groups.cpp',
  'literals.cpp',
  'operators.cpp',
  'parse_tree.cpp',
  'parser.cpp',
  'parser_heap.cpp',
  'plan_builder.cpp',
  'planner.cpp',
  'refusal.cpp',
  'select.cpp',
  'select_builder.cpp',
  'settings.cpp',
  'stream.cpp',
  'table.cpp',
  'table_options.cpp',
  'text_functions.cpp',
  'time_bound.cpp',
  'time_functions.cpp',
  'time_literals.cpp',
  'tokens.cpp',
  'typing.cpp',
  'value_facts.cpp',
  'value_range.cpp',
  'window_spec.cpp',
  dependencies: [fmt, cctz, threads],
  cpp_args: pch_dependency_args,
  cpp_pch: '../pch/sql.hpp',
  override_options: planner_options,
  kwargs: layer_defaults,
)
