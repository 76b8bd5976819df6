if not zeromq.found()
  forward_sources += files('no_zeromq.cpp')
  subdir_done()
endif

cpp.has_header('zmq.hpp', required: true)
socket_sources = files('authenticated_socket.cpp', 'endpoint.cpp', 'socket.cpp')
forward_sources += socket_sources + files(
  'connection.cpp',
  'frame_buffer.cpp',
  'publisher.cpp',
  'request.cpp',
  'server.cpp',
  'socket_outlet.cpp',
  'subscriber.cpp',
  'subscription.cpp',
)
