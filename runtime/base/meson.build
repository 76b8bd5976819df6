base_sources = files(
  'format.cpp',
  'log.cpp',
  'options.cpp',
  'quantity.cpp',
  'text.cpp',
  'time.cpp',
  'time_fields.cpp',
  'time_pattern.cpp',
  'time_pattern_scan.cpp',
  'time_scanner.cpp',
  'time_spellings.cpp',
  'words.cpp',
)
