# Only a build that leaves features out has something to show here.
if get_option('sql') or zeromq.found()
  subdir_done()
endif

test(
  'edge',
  executable(
    'edge_test', 'edge_test.cpp', dependencies: [dependency('gtest_main'), test_support],
    kwargs: test_defaults,
  ),
  env: {'HEADWATER_HEADER': meson.project_source_root() / 'capi/include/headwater.h'},
)
