# The journals come from queries.
if not get_option('sql')
  subdir_done()
endif

test(
  'look-ups',
  executable(
    'lookup_test', 'lookup_test.cpp', dependencies: [gtest, headwater_cpp], kwargs: test_defaults,
  ),
  timeout: 120,
)

if get_option('command')
  test(
    'investigation',
    find_program('pytest-3', 'pytest'),
    args: ['-q', '-p', 'no:cacheprovider', meson.current_source_dir()],
    env: {'HEADWATER': command.full_path(), 'PYTHONDONTWRITEBYTECODE': '1'},
    depends: command,
    timeout: 300,
  )
endif
