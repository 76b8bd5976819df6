test(
  'sql',
  executable(
    'sql_test',
    'expression_test.cpp',
    'query_test.cpp',
    'refusal_test.cpp',
    dependencies: [gtest, test_support, threads],
    kwargs: test_defaults,
  ),
  timeout: 600,
)

test(
  'plan',
  executable(
    'plan_test', 'plan_test.cpp', dependencies: [gtest, headwater_internals], kwargs: test_defaults,
  ),
  env: {'TZ': 'Asia/Tokyo'},
)
