forward_sources += files(
  'system.cpp',
)
