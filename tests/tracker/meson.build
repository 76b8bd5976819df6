test(
  'tracker',
  executable(
    'tracker_test',
    'arguments_test.cpp',
    'feed_test.cpp',
    'graph_test.cpp',
    'import_test.cpp',
    get_option('sql') ? 'query_test.cpp' : [],
    dependencies: [gtest, headwater_internals, headwater_cpp.partial_dependency(includes: true)],
    kwargs: test_defaults,
  ),
  timeout: 300,
)
