feed_test_sources = files(
  'client.cpp', 'journal_test.cpp', 'reader_test.cpp', 'story.cpp', 'untrusted_test.cpp',
)
if zeromq.found()
  feed_test_sources += files('process_test.cpp', 'proxy.cpp', 'socket_test.cpp')
endif

test(
  'feed',
  executable(
    'feed_test',
    feed_test_sources,
    wire[1],
    cpp_args: '-DHEADWATER_SOURCE="@0@"'.format(meson.project_source_root()),
    dependencies: [gtest, headwater_internals],
    kwargs: test_defaults,
  ),
  timeout: 300,
)
