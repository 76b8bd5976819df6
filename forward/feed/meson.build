forward_sources += files(
  'feed.cpp',
  'reader.cpp',
)
