runtime_sources += files(
  'exchange.cpp',
  'message_reader.cpp',
  'message_writer.cpp',
  'stage_planner.cpp',
  'worker_exchange.cpp',
)
