test(
  'stages',
  executable(
    'stages_test',
    '../engine/property/bags.cpp',
    '../engine/property/model.cpp',
    'crew.cpp',
    'stages_test.cpp',
    dependencies: [headwater_host, gtest, test_support],
    kwargs: test_defaults,
  ),
  timeout: 600,
)
