http_dependencies = [headwater_connectors, dependency('libmicrohttpd')]
headwater_http = declare_dependency(
  link_with: static_library(
    'http', 'address.cpp', 'connection_timer.cpp', 'server.cpp', dependencies: http_dependencies,
  ),
  dependencies: http_dependencies,
)
