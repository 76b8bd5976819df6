capnp = dependency('capnp')
xxhash = dependency('libxxhash')
lz4 = dependency('liblz4')
uring = dependency('liburing', required: get_option('io_uring'))
zeromq = dependency('libzmq', required: get_option('zeromq'))
forward_dependencies = [capnp, xxhash, lz4, uring, zeromq]
layer_dependencies += forward_dependencies

schema = files('headwater.capnp')
install_data(schema, install_dir: get_option('datadir') / 'headwater')
namespaced_schema = custom_target(
  'namespaced_schema',
  input: [schema, 'wire/namespace.capnp.in'],
  output: 'headwater.capnp',
  command: ['cat', '@INPUT@'],
  capture: true,
)
wire = custom_target(
  'wire',
  input: namespaced_schema,
  output: ['headwater.capnp.c++', 'headwater.capnp.h'],
  command: [
    find_program('capnp', native: true),
    'compile', '-oc++:@OUTDIR@', '--src-prefix=@OUTDIR@', '@INPUT@',
  ],
)

forward_sources = []
foreach folder : ['system', 'packing', 'wire', 'live', 'journal', 'lookup', 'net', 'feed']
  subdir(folder)
endforeach
if get_option('sql')
  subdir('recording')
  subdir('replay')
endif

forward = static_library(
  'forward',
  forward_sources,
  wire[1],
  dependencies: [fmt, threads, forward_dependencies],
  cpp_args: [
    '-ftree-vectorize', pch_dependency_args, zeromq.found() ? '-DHEADWATER_HAS_ZEROMQ' : [],
  ],
  cpp_pch: 'pch/forward.hpp',
  kwargs: layer_defaults,
)
layers += forward
# The Flink collector listens under the same rules as a feed's server, with the same code.
server_socket_objects = zeromq.found() ? forward.extract_objects(socket_sources, system_sources) : []
layers += static_library(
  'wire',
  wire,
  cpp_args: ['-include', 'forward/wire/capnp.hpp'],
  dependencies: capnp,
  kwargs: layer_defaults,
)
