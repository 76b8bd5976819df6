report_wire = custom_target(
  'report_wire',
  input: 'report.capnp',
  output: ['report.capnp.c++', 'report.capnp.h'],
  command: [
    find_program('capnp', native: true), 'compile', '-oc++:@OUTDIR@',
    '--src-prefix=@CURRENT_SOURCE_DIR@', '@INPUT@',
  ],
)

collector_dependencies = [headwater_connectors, capnp, zeromq]
report_reader = static_library(
  'report_reader',
  'report.cpp',
  report_wire,
  cpp_args: ['-include', 'forward/wire/capnp.hpp'],
  dependencies: collector_dependencies,
)
headwater_collector = declare_dependency(
  link_with: static_library(
    'collector',
    'collector.cpp',
    'job_run.cpp',
    'job_streams.cpp',
    'live_inputs.cpp',
    'nodes.cpp',
    'pending_batches.cpp',
    'report_log.cpp',
    'result_emitter.cpp',
    'subtasks.cpp',
    zeromq.found() ? 'listen.cpp' : 'no_zeromq.cpp',
    objects: server_socket_objects,
    link_with: report_reader,
    cpp_pch: precompiled_header,
    dependencies: collector_dependencies,
  ),
  dependencies: collector_dependencies,
)
