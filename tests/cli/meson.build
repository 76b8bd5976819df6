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

# Also for the other folders whose tests run the command with this one's conftest.py.
pytest = find_program('pytest-3', 'pytest')
command_environment = {'HEADWATER': command.full_path(), 'PYTHONDONTWRITEBYTECODE': '1'}
command_test = {'env': command_environment, 'depends': command, 'timeout': 900}

test('command', pytest, args: meson.current_source_dir(), kwargs: command_test)
