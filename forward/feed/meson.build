forward_sources += files(
  'feed.cpp',
  'feed_figures.cpp',
  'reader.cpp',
)
