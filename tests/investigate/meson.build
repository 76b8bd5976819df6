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
  test('investigation', pytest, args: meson.current_source_dir(), kwargs: command_test)
endif
