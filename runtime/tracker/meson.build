layers += static_library(
  'tracker',
  'announcer.cpp',
  'catalog.cpp',
  'cells.cpp',
  'import.cpp',
  'ledger.cpp',
  'pool.cpp',
  'release.cpp',
  'tracer.cpp',
  'tracker.cpp',
  dependencies: fmt,
  kwargs: layer_defaults,
)
