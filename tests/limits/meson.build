# These replace malloc and cap the address space, and a sanitizer needs both for itself.
if get_option('sql') and get_option('b_sanitize') == 'none'
  test(
    'allocations',
    executable(
      'allocation_test',
      'allocation_test.cpp',
      'failing_heap.cpp',
      dependencies: [dependency('gtest_main'), test_support],
      kwargs: test_defaults,
    ),
    timeout: 600,
  )

  test(
    'limits',
    executable(
      'limit_test',
      'limit_test.cpp',
      dependencies: [dependency('gtest_main'), test_support, threads],
      kwargs: test_defaults,
    ),
    timeout: 600,
  )
endif
