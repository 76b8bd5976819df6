benchmark(
  'tracker',
  executable('tracker_bench', 'tracker_bench.cpp', dependencies: [headwater_cpp, threads]),
  timeout: 120,
)
