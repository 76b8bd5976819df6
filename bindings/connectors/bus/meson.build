# Each client is a module of its own, which client.cpp loads when a URL names its bus.
client_common = static_library(
  'client_common',
  'clients/inbox.cpp',
  'clients/reconnector.cpp',
  dependencies: [fmt, threads],
  build_by_default: false,
  kwargs: layer_defaults,
)

buses = []
bus_modules = []
foreach bus, client : {
  'kafka': ['rdkafka', ['kafka_handle', 'kafka_consumer', 'kafka']],
  'nats': ['libnats', ['nats_connection', 'nats_consumer', 'nats']],
  'mqtt': ['libmosquitto', ['mqtt_session', 'mqtt']],
}
  client_library = dependency(client[0], required: get_option(bus))
  if client_library.found()
    sources = []
    foreach name : client[1]
      sources += 'clients' / name + '.cpp'
    endforeach
    buses += bus
    bus_modules += shared_module(
      'headwater-' + bus,
      sources,
      name_prefix: '',
      link_with: client_common,
      dependencies: [client_library, fmt, threads],
      include_directories: root_include,
      gnu_symbol_visibility: 'inlineshidden',
      install: true,
      install_dir: get_option('libdir') / 'headwater',
    )
  endif
endforeach

# The command finds its modules relative to itself, so an installation can be moved.
module_settings = configuration_data()
module_settings.set_quoted('HEADWATER_BUSES', ' '.join(buses))
module_settings.set_quoted('HEADWATER_INSTALLED_MODULES', '..' / get_option('libdir') / 'headwater')
configure_file(output: 'modules.h', configuration: module_settings)
