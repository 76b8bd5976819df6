runtime_sources += files(
  'announcer.cpp', 'explanation_builder.cpp', 'explanation_cursor.cpp', 'live_set.cpp',
)
