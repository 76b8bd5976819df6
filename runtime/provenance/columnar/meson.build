runtime_sources += files(
  'ancestor_walk.cpp',
  'ancestry.cpp',
  'chunk.cpp',
  'chunk_table.cpp',
  'citations.cpp',
  'closed_windows.cpp',
  'explainer.cpp',
  'input_lister.cpp',
  'lineage.cpp',
  'member_numbers.cpp',
  'membership.cpp',
)
