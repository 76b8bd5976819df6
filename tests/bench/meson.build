benchmark(
  'tracker',
  executable('tracker_bench', 'tracker_bench.cpp', dependencies: [headwater_cpp, threads]),
  timeout: 120,
)

# suite/ingest.py sets Rust and Go beside this.
benchmark(
  'push',
  executable('push_bench', 'push_bench.c', dependencies: headwater),
  args: ['10000', '40'],
)

benchmark(
  'look-ups',
  executable('lookup_bench', 'lookup_bench.cpp', dependencies: headwater_cpp),
  timeout: 300,
)

if get_option('command') and get_option('sql') and not get_option('zeromq').disabled()
  subdir('suite')
endif

benchmark(
  'checkpoint',
  executable('checkpoint_bench', 'checkpoint_bench.cpp', dependencies: headwater_cpp),
  timeout: 120,
)
