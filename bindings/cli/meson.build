cli_dependencies = [
  headwater_cpp, fmt, threads, cctz, dependency('simdjson'), dependency('zlib'), dependency('dl'),
  dependency('libxxhash'),
]

subdir('bus')

# Apart, so that the fuzzers need not build the rest.
headwater_cli_reading = declare_dependency(
  link_with: static_library(
    'cli_reading',
    'base/console.cpp',
    'base/file.cpp',
    'base/interrupt.cpp',
    'base/period.cpp',
    'base/text.cpp',
    'read/bytes.cpp',
    'read/cell_parser.cpp',
    'read/csv_block.cpp',
    'read/csv_header.cpp',
    'read/csv_parser.cpp',
    'read/csv_scan.cpp',
    'read/csv_splitter.cpp',
    'read/file_input.cpp',
    'read/json_decoder.cpp',
    'read/jsonl_parser.cpp',
    'read/number_parser.cpp',
    'read/row_batch.cpp',
    'read/row_parser.cpp',
    'read/sorted_input.cpp',
    'read/sorter.cpp',
    'read/text_file.cpp',
    'read/time_parser.cpp',
    dependencies: cli_dependencies,
    include_directories: root_include,
  ),
  dependencies: cli_dependencies,
  include_directories: root_include,
)

# All but the flags, for tests and for other commands that read and print as this one does.
headwater_cli = declare_dependency(
  link_with: static_library(
    'cli',
    'commands/check.cpp',
    'commands/describe.cpp',
    'commands/exit_status.cpp',
    'commands/feed_flags.cpp',
    'commands/keygen.cpp',
    'commands/run.cpp',
    'commands/serve.cpp',
    'commands/tail.cpp',
    'describe/column_guess.cpp',
    'describe/survey.cpp',
    'print/csv_printer.cpp',
    'print/json.cpp',
    'print/jsonl_printer.cpp',
    'print/text_printer.cpp',
    'print/values.cpp',
    'restart/checkpoints.cpp',
    'restart/fingerprint.cpp',
    'restart/positions.cpp',
    'run/delivery.cpp',
    'run/input_options.cpp',
    'run/partition.cpp',
    'run/progress.cpp',
    'run/pump.cpp',
    'run/rejects.cpp',
    'run/run.cpp',
    'run/stats.cpp',
    bus_sources,
    dependencies: cli_dependencies,
    include_directories: root_include,
  ),
  dependencies: headwater_cli_reading,
)

subdir('investigate')

# Optimising CLI11 fully takes long. Do not go lower: the linker would use this file's copies of
# inline functions, such as std::string's, everywhere.
flags = declare_dependency(
  link_with: static_library(
    'flags',
    'flags.cpp',
    dependencies: [headwater_cli, dependency('CLI11')],
    override_options: ['optimization=1'],
  ),
  dependencies: [headwater_cli, investigate],
)

command = executable(
  'headwater',
  'main.cpp',
  dependencies: flags,
  link_depends: bus_modules,
  install: true,
  install_rpath: '$ORIGIN/..' / get_option('libdir'),
)

if get_option('sql')
  subdir('cluster')
endif
