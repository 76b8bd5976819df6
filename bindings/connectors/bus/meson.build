# Each client is a module of its own, which client.cpp loads when a URL names its bus.
client_common = static_library(
  'client_common',
  'clients/inbox.cpp',
  'clients/reconnector.cpp',
  dependencies: [fmt, threads],
  build_by_default: false,
  kwargs: layer_defaults,
)

modules = {
  'kafka': {
    'libraries': ['rdkafka'],
    'also': [xxhash],
    'sources': files(
      'clients/kafka.cpp',
      'clients/kafka_consumer.cpp',
      'clients/kafka_group.cpp',
      'clients/kafka_handle.cpp',
      'clients/kafka_topic.cpp',
    ),
  },
  'nats': {
    'libraries': ['libnats'],
    'also': [dependency('simdjson')],
    'sources': files(
      'clients/nats.cpp',
      'clients/nats_connection.cpp',
      'clients/nats_consumer.cpp',
      'clients/nats_producer.cpp',
      'clients/nats_pull.cpp',
    ),
  },
  'mqtt': {
    'libraries': ['libmosquitto'],
    'sources': files('clients/mqtt.cpp', 'clients/mqtt_session.cpp'),
  },
  'avro': {
    'libraries': ['avro-c', 'libcurl'],
    'also': [dependency('simdjson'), cctz],
    'objects': base_objects,
    'sources': files(
      'registry/avro_decoder.cpp',
      'registry/avro_schema.cpp',
      'registry/http_client.cpp',
      'registry/registry.cpp',
    ),
  },
}

built_modules = []
bus_modules = []
foreach name, spec : modules
  libraries = []
  has_libraries = true
  foreach library : spec['libraries']
    libraries += dependency(library, required: get_option(name))
    has_libraries = has_libraries and libraries[-1].found()
  endforeach
  if has_libraries
    built_modules += name
    bus_modules += shared_module(
      'headwater-' + name,
      spec['sources'],
      name_prefix: '',
      objects: spec.get('objects', []),
      link_with: client_common,
      dependencies: [libraries, spec.get('also', []), fmt, threads],
      include_directories: layer_defaults['include_directories'],
      gnu_symbol_visibility: 'inlineshidden',
      install: true,
      install_dir: get_option('libdir') / 'headwater',
    )
  endif
endforeach

# The command finds its modules relative to itself, so an installation can be moved.
module_settings = configuration_data()
module_settings.set_quoted('HEADWATER_MODULES', ' '.join(built_modules))
module_settings.set_quoted('HEADWATER_INSTALLED_MODULES', '..' / get_option('libdir') / 'headwater')
configure_file(output: 'modules.h', configuration: module_settings)
