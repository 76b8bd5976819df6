runtime_sources += files(
  'backlog.cpp',
  'call_log.cpp',
  'make_operators.cpp',
  'pipeline.cpp',
  'pipeline_checkpoint.cpp',
  'pipeline_recovery.cpp',
  'pipeline_worker.cpp',
)
