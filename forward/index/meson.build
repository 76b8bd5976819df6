forward_sources += files(
  'absence.cpp',
  'block_reader.cpp',
  'event_walker.cpp',
  'index_file.cpp',
  'indexer.cpp',
  'input_finder.cpp',
  'lookup.cpp',
  'result_cursor.cpp',
  'run_index.cpp',
)
