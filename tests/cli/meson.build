test(
  'command units',
  executable(
    'cli_test',
    'print_test.cpp',
    'read_test.cpp',
    dependencies: [
      dependency('gtest_main'), headwater_cli, cpp.find_library('csv', has_headers: 'csv.h'),
    ],
    kwargs: test_defaults,
  ),
)
