test(
  'command units',
  executable(
    'cli_test',
    'cpp_test.cpp',
    'print_test.cpp',
    'read_test.cpp',
    dependencies: [
      dependency('gtest_main'), headwater_cli, cpp.find_library('csv', has_headers: 'csv.h'),
    ],
    kwargs: test_defaults,
  ),
)

test(
  'command',
  find_program('pytest-3', 'pytest'),
  args: ['-q', '-p', 'no:cacheprovider', meson.current_source_dir()],
  env: {'HEADWATER': command.full_path(), 'PYTHONDONTWRITEBYTECODE': '1'},
  depends: command,
  timeout: 300,
)
