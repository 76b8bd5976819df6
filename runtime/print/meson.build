runtime_sources += files(
  'csv_printer.cpp',
  'json_events.cpp',
  'json_printer.cpp',
  'output_buffer.cpp',
  'text_events.cpp',
  'text_printer.cpp',
)
