exchange_wire = custom_target(
  'exchange_wire',
  input: 'exchange.capnp',
  output: ['exchange.capnp.c++', 'exchange.capnp.h'],
  depends: namespaced_schema,
  command: [
    find_program('capnp', native: true), 'compile', '-oc++:@OUTDIR@', '-I@BUILD_ROOT@',
    '--src-prefix=@CURRENT_SOURCE_DIR@', '@INPUT@',
  ],
)
message_codec = [files('message_codec.cpp'), exchange_wire, wire[1]]

host = static_library(
  'host', 'host.cpp', message_codec, dependencies: [fmt, capnp], build_by_default: false,
  cpp_args: ['-include', 'forward/wire/capnp.hpp'], kwargs: layer_defaults,
)

# The static library with the calls for host engines, for programs in this tree. Linked whole, it
# leaves the shared one nothing to give.
headwater_host = declare_dependency(
  link_whole: custom_target(
    'with_host', input: layers + host, output: 'libheadwater_host.a', command: bundle,
    build_by_default: false,
  ),
  dependencies: [forward_dependencies, sql_dependencies, fmt, threads],
)
