runtime_sources += files(
  'announce_nodes.cpp',
  'cells.cpp',
  'event_sequencer.cpp',
  'explainer.cpp',
  'import.cpp',
  'inputs.cpp',
  'node_pool.cpp',
  'release.cpp',
  'stream_registry.cpp',
  'tracker.cpp',
)
