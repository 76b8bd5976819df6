test(
  'engine',
  executable(
    'engine_test',
    'ancestry_test.cpp',
    'checkpoint_test.cpp',
    'misuse_test.cpp',
    'operators_test.cpp',
    'time_test.cpp',
    cpp_args: '-DHEADWATER_SOURCE="@0@"'.format(meson.project_source_root()),
    dependencies: [gtest, test_support],
    kwargs: test_defaults,
  ),
  timeout: 600,
)

test(
  'property',
  executable(
    'property_test',
    'property/bags.cpp',
    'property/model.cpp',
    'property/property_test.cpp',
    'property/restart_test.cpp',
    dependencies: [gtest, test_support, dependency('sqlite3')],
    kwargs: test_defaults,
  ),
  timeout: 600,
)
