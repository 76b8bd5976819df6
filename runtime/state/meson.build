runtime_sources += files(
  'collector.cpp',
  'folds.cpp',
  'groups.cpp',
  'held_rows.cpp',
  'join_side.cpp',
  'key_table.cpp',
)
