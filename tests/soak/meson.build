if get_option('sql') and zeromq.found()
  test(
    'soak',
    executable(
      'soak',
      'soak.cpp',
      dependencies: [test_support, threads],
      include_directories: root_include,
      override_options: ['optimization=1'],
    ),
    args: '2000000',
    timeout: 600,
  )
endif
