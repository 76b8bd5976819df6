runtime_sources += files(
  'announcer.cpp',
  'catalog.cpp',
  'cells.cpp',
  'import.cpp',
  'ledger.cpp',
  'pool.cpp',
  'release.cpp',
  'tracer.cpp',
  'tracker.cpp',
)
