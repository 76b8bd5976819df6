forward_sources += files(
  'block_reader.cpp',
  'input_finder.cpp',
  'lookup.cpp',
  'missing_ids.cpp',
  'result_cursor.cpp',
  'run_index.cpp',
  'wanted_inputs.cpp',
)
