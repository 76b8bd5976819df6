runtime_sources += files(
  'arithmetic.cpp',
  'builtin.cpp',
  'calendar.cpp',
  'calls.cpp',
  'casts.cpp',
  'choices.cpp',
  'conditions.cpp',
  'interval.cpp',
  'leaves.cpp',
  'text_functions.cpp',
  'zone.cpp',
)
