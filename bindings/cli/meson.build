subdir('console')
subdir('investigate')

cli_dependencies = [headwater_collector, headwater_http, xxhash, dependency('sqlite3')]
if cpp.has_function('XXH3_64bits_update_dispatch', dependencies: xxhash)
  cli_dependencies += declare_dependency(compile_args: '-DHW_XXH_DISPATCH')
endif

# All but the flags, for tests and for other commands that read and print as this one does.
headwater_cli = declare_dependency(
  link_with: static_library(
    'cli',
    'base/console_link.cpp',
    'base/exit_status.cpp',
    'base/feed_flags.cpp',
    'base/heap.cpp',
    'base/period.cpp',
    'base/printer.cpp',
    'base/spelling.cpp',
    'commands/bridge.cpp',
    'commands/check.cpp',
    'commands/collect.cpp',
    'commands/describe.cpp',
    'commands/keygen.cpp',
    'commands/run.cpp',
    'commands/serve.cpp',
    'commands/tail.cpp',
    'commands/tail_bus.cpp',
    'commands/why_not.cpp',
    'inputs/input_options.cpp',
    'inputs/partitions.cpp',
    'inputs/topic_flags.cpp',
    'metrics/exposition.cpp',
    'metrics/health.cpp',
    'metrics/metrics_server.cpp',
    'metrics/sample.cpp',
    'restart/checkpoints.cpp',
    'restart/fingerprint.cpp',
    'restart/output_file.cpp',
    'restart/positions.cpp',
    'restart/reread.cpp',
    'run/bus_outputs.cpp',
    'run/change.cpp',
    'run/delivery.cpp',
    'run/input_scheduler.cpp',
    'run/output_routes.cpp',
    'run/progress.cpp',
    'run/rejects.cpp',
    'run/rejects_file.cpp',
    'run/result_file.cpp',
    'run/run.cpp',
    'run/run_sampler.cpp',
    'run/stats.cpp',
    console_sources,
    investigate_sources,
    pages,
    cpp_args: pch_dependency_args,
    cpp_pch: 'pch/command.hpp',
    include_directories: include_directories('pch'),
    dependencies: cli_dependencies,
  ),
  dependencies: cli_dependencies,
)

# Optimising CLI11 fully takes long. Do not go lower: the linker would use this file's copies of
# inline functions, such as std::string's, everywhere.
flags = declare_dependency(
  link_with: static_library(
    'flags',
    'flags.cpp',
    dependencies: [headwater_cli, dependency('CLI11')],
    override_options: ['optimization=1'],
  ),
  dependencies: headwater_cli,
)

command = executable(
  'headwater',
  'main.cpp',
  dependencies: flags,
  link_depends: bus_modules,
  install: true,
  install_rpath: '$ORIGIN/..' / get_option('libdir'),
)
