install_headers('headwater.hpp')
install_subdir('headwater', install_dir: get_option('includedir'))

headwater_cpp = declare_dependency(dependencies: headwater, include_directories: '.')
cpp_binding_tests = files(
  'tests/arrow_test.cpp',
  'tests/cpp_test.cpp',
  'tests/decimal_test.cpp',
  'tests/format_test.cpp',
  'tests/log_test.cpp',
  'tests/printer_test.cpp',
  'tests/value_test.cpp',
)
