runtime_sources += files(
  'announcer.cpp', 'explanation_builder.cpp', 'explanation_cursor.cpp', 'feed_streams.cpp',
  'figures.cpp', 'live_set.cpp',
)
