forward_sources += files(
  'array_reader.cpp',
  'array_writer.cpp',
  'ids.cpp',
  'input_block.cpp',
  'packed_columns.cpp',
  'packed_inputs.cpp',
  'result_batch.cpp',
  'result_packer.cpp',
  'result_unpacker.cpp',
)
