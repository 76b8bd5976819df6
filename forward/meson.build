capnp = dependency('capnp')
xxhash = dependency('libxxhash')
uring = dependency('liburing', required: get_option('io_uring'))
zeromq = dependency('libzmq', required: get_option('zeromq'))
forward_dependencies = [capnp, xxhash, uring, zeromq]
layer_dependencies += forward_dependencies

schema = files('headwater.capnp')
install_data(schema, install_dir: get_option('datadir') / 'headwater')
namespaced_schema = custom_target(
  'namespaced_schema',
  input: [schema, 'frames/namespace.capnp.in'],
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

forward_sources = files(
  'feed.cpp',
  'frame_queue.cpp',
  'frames/column_encoder.cpp',
  'frames/event_decoder.cpp',
  'frames/event_parts.cpp',
  'frames/frame.cpp',
  'frames/frame_packer.cpp',
  'frames/frame_writer.cpp',
  'frames/result_decoder.cpp',
  'frames/result_encoder.cpp',
  'journal/directory.cpp',
  'journal/format.cpp',
  'journal/journal.cpp',
  'journal/journal_cursor.cpp',
  'journal/journal_files.cpp',
  'journal/journal_source.cpp',
  'journal/plain_disk.cpp',
  'journal/resumption.cpp',
  'journal/segment_reader.cpp',
  'journal/segment_writer.cpp',
  'journal/upkeep.cpp',
  'live/follower.cpp',
  'live/frame_order.cpp',
  'live/live_graph.cpp',
  'live/live_inputs.cpp',
  'live/seeker.cpp',
  'reader.cpp',
  'system.cpp',
  uring.found() ? 'journal/uring_disk.cpp' : 'journal/no_uring_disk.cpp',
)
subdir('index')
if zeromq.found()
  cpp.has_header('zmq.hpp', required: true)
  forward_sources += files(
    'net/endpoint.cpp',
    'net/frame_buffer.cpp',
    'net/gate.cpp',
    'net/link.cpp',
    'net/publisher.cpp',
    'net/request.cpp',
    'net/server.cpp',
    'net/socket.cpp',
    'net/socket_outlet.cpp',
    'net/subscriber.cpp',
    'net/subscription.cpp',
  )
else
  forward_sources += files('net/no_zeromq.cpp')
endif

layers += static_library(
  'forward',
  forward_sources,
  wire[1],
  dependencies: [fmt, threads, forward_dependencies],
  kwargs: layer_defaults,
)
layers += static_library(
  'wire',
  wire,
  cpp_args: ['-include', 'forward/frames/capnp.hpp'],
  dependencies: capnp,
  kwargs: layer_defaults,
)
