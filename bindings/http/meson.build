http_dependencies = [
  headwater_connectors,
  dependency('libmicrohttpd').partial_dependency(compile_args: true),  # library.cpp loads it
]
headwater_http = declare_dependency(
  link_with: static_library(
    'http', 'address.cpp', 'connection_timer.cpp', 'library.cpp', 'server.cpp',
    dependencies: http_dependencies,
  ),
  dependencies: http_dependencies,
)
