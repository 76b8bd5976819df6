forward_sources += files(
  'changed_checkpoint.cpp',
  'query_change.cpp',
  'recorded_questions.cpp',
  'replay.cpp',
  'what_if.cpp',
)
