capi_sources = files('explanation.cpp', 'guard.cpp', 'options.cpp', 'rows.cpp')
capi_dependencies = [fmt]
subdir('feed')
subdir('pipeline')
subdir('tracker')
layers += static_library(
  'capi', capi_sources, dependencies: capi_dependencies, kwargs: layer_defaults,
)

version_script = meson.current_source_dir() / 'headwater.map'
shared = shared_library(
  'headwater',
  link_whole: layers,
  dependencies: layer_dependencies,
  link_args: ['-Wl,--version-script=' + version_script, '-Wl,--exclude-libs,libpg_query.a'],
  link_depends: version_script,
  version: meson.project_version(),
  install: true,
)
install_headers('include/headwater.h')

headwater = declare_dependency(link_with: shared, include_directories: 'include')
# For tests of what lies behind the C ABI.
headwater_internals = declare_dependency(
  link_with: layers,
  dependencies: layer_dependencies,
  include_directories: [root_include, 'include'],
)

import('pkgconfig').generate(
  name: 'headwater',
  description: 'Provenance for running stream queries',
  libraries: ['-L${libdir}', '-lheadwater'],
)
