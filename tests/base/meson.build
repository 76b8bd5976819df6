test(
  'base',
  executable(
    'base_test', 'base_test.cpp', dependencies: [gtest, headwater_internals], kwargs: test_defaults,
  ),
)
