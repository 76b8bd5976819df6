runtime_sources += files(
  'outbox.cpp',
  'packed_row.cpp',
  'reporter.cpp',
  'reporter_recovery.cpp',
  'result_sender.cpp',
  'results.cpp',
)
