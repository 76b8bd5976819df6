cluster_workers = custom_target(
  'cluster_workers',
  output: 'libheadwater_cluster.a',
  command: [files('cargo.sh'), '@SOURCE_ROOT@/bindings/rust', '@BUILD_ROOT@/cargo', '@OUTPUT@'],
  build_always_stale: true,
  build_by_default: false,
)

cluster = executable(
  'headwater-cluster',
  'hosts.cpp',
  'main.cpp',
  'worker.cpp',
  link_with: cluster_workers,
  dependencies: [headwater_host, flags],
  link_args: '-Wl,--gc-sections',
  link_depends: bus_modules,
  build_by_default: get_option('cluster'),
  install: get_option('cluster'),
)
