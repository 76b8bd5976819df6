soak = executable(
  'soak',
  'soak.cpp',
  dependencies: [test_support, threads],
  include_directories: root_include,
  override_options: ['optimization=1'],
)
test('soak', soak, args: '2000000', timeout: 600)
