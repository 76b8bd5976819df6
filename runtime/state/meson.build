runtime_sources += files(
  'accumulator.cpp',
  'due_queue.cpp',
  'groups.cpp',
  'held_rows.cpp',
  'join_side.cpp',
  'key_table.cpp',
  'member_lists.cpp',
  'time_list.cpp',
)
