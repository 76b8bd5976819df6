forward_sources += files(
  'query_files.cpp',
  'recorded_calls.cpp',
  'recorder.cpp',
  'recording.cpp',
  'recording_file.cpp',
)
