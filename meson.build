project(
  'headwater', 'c', 'cpp',
  version: '0.2.0',
  license: 'Apache-2.0',
  meson_version: '>=1.0',
  default_options: [
    'c_std=c11', 'cpp_std=c++20', 'warning_level=2', 'optimization=2', 'debug=false',
  ],
)

if get_option('command') and not get_option('sql')
  error('The command needs SQL. To build the library without it, add -Dcommand=false.')
endif

cpp = meson.get_compiler('cpp')
# Initialisers leave trailing fields zero on purpose.
add_project_arguments('-Wno-missing-field-initializers', language: 'cpp')
if cpp.get_id() == 'gcc' and get_option('b_pch')
  # With a precompiled header, GCC 12 reports these inside std::string's own code.
  add_project_arguments(
    '-Wno-array-bounds', '-Wno-stringop-overflow', '-Wno-stringop-overread', language: 'cpp',
  )
endif

# Without this, ccache does not notice a change to one of our headers inside a precompiled one.
pch_dependency_args = cpp.get_id() == 'gcc' ? ['-fpch-deps'] : []

root_include = include_directories('.', 'runtime/pch')
fmt = dependency('fmt')
threads = dependency('threads')

# Each layer adds to these, and capi/ links them into the library.
layers = []
layer_dependencies = [fmt, threads]
# For a target's `cpp_pch`. It pays from about four sources on.
precompiled_header = meson.current_source_dir() / 'runtime/pch/standard.hpp'
layer_defaults = {
  'include_directories': [root_include, include_directories('capi/include')],
  'gnu_symbol_visibility': 'inlineshidden',
  'pic': true,
}

subdir('runtime')
subdir('forward')
subdir('capi')
subdir('bindings')
subdir('packaging')
if get_option('tests')
  subdir('examples')
  subdir('tests')
endif
