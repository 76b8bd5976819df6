investigate_sources = files(
  'destination.cpp',
  'dot_writer.cpp',
  'export.cpp',
  'prov_writer.cpp',
  'questions.cpp',
  'result_message.cpp',
  'result_printer.cpp',
  'selection.cpp',
  'sqlite_writer.cpp',
  'stream_versions.cpp',
  'view.cpp',
  'what_if.cpp',
)
