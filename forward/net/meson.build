if not zeromq.found()
  forward_sources += files('no_zeromq.cpp')
  subdir_done()
endif

cpp.has_header('zmq.hpp', required: true)
forward_sources += files(
  'authenticated_socket.cpp',
  'connection.cpp',
  'endpoint.cpp',
  'frame_buffer.cpp',
  'publisher.cpp',
  'request.cpp',
  'server.cpp',
  'socket.cpp',
  'socket_outlet.cpp',
  'subscriber.cpp',
  'subscription.cpp',
)
