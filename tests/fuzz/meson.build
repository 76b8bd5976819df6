# run.sh and ../support/sanitizers/run.sh build these, with Clang.
# Other builds know them so that they are linted.
fuzz_defaults = {
  'include_directories': root_include,
  'build_by_default': false,
}
fuzz_dependencies = [test_support, xxhash]
fuzz_harness = static_library(
  'fuzz_harness',
  'harness/show.cpp',
  'harness/storage.cpp',
  'harness/target.cpp',
  'harness/text_rows.cpp',
  'harness/workload.cpp',
  dependencies: fuzz_dependencies,
  cpp_pch: precompiled_header,
  kwargs: fuzz_defaults,
)
word_mutator = declare_dependency(
  link_whole: static_library('word_mutator', 'harness/words.cpp', kwargs: fuzz_defaults),
)
with_host = declare_dependency(link_whole: layers + host, dependencies: layer_dependencies)

fuzzers = []
foreach name, needs : {
  'ancestry': [word_mutator],
  'checkpoint': [word_mutator],
  'csv': [headwater_connectors],
  'flink_results': [headwater_collector],
  'frames': [word_mutator, headwater_internals, declare_dependency(sources: wire[1])],
  'journal': [word_mutator],
  'json': [headwater_connectors],
  'exchange': [word_mutator, with_host],
  'requests': [word_mutator, headwater_internals],
  'resume': [word_mutator],
  'sql': [],
  'tracker_checkpoint': [word_mutator],
}
  fuzzers += executable(
    name + '_fuzzer',
    name + '.cpp',
    link_with: fuzz_harness,
    link_args: '-fsanitize=fuzzer',
    dependencies: [needs, fuzz_dependencies],
    kwargs: fuzz_defaults,
  )
endforeach
alias_target('fuzzers', fuzzers)
