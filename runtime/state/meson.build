runtime_sources += files(
  'accumulator.cpp',
  'groups.cpp',
  'held_rows.cpp',
  'join_side.cpp',
  'key_table.cpp',
)
