forward_sources += files(
  'column_encoder.cpp',
  'event_decoder.cpp',
  'event_parts.cpp',
  'event_walker.cpp',
  'frame.cpp',
  'frame_packer.cpp',
  'frame_writer.cpp',
  'result_decoder.cpp',
  'result_encoder.cpp',
)
