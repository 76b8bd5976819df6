subdir('src')

version_script = meson.current_source_dir() / 'headwater.map'
shared = shared_library(
  'headwater',
  link_whole: layers,
  include_directories: ['include', '../bindings/cpp'],  # only for headwater-uninstalled.pc
  dependencies: layer_dependencies,
  link_args: '-Wl,--version-script=' + version_script,
  link_depends: version_script,
  version: meson.project_version(),
  install: true,
)
bundle = [
  files('bundle.sh'), '@OUTPUT@', find_program('nm'), find_program('objcopy'), find_program('ar'),
  cpp.cmd_array(), '-Wl,--whole-archive', '@INPUT@', '-Wl,--no-whole-archive',
]
static = custom_target(
  'static',
  input: layers,
  output: 'libheadwater.a',
  command: bundle,
  install: true,
  install_dir: get_option('libdir'),
)
install_headers('include/headwater.h')

headwater = declare_dependency(link_with: shared, include_directories: 'include')
# For tests of what lies behind the C ABI.
headwater_internals = declare_dependency(
  link_with: layers,
  dependencies: layer_dependencies,
  include_directories: [root_include, 'include'],
)

if get_option('sql')
  subdir('internal')
endif
