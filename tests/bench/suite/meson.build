simulation = static_library(
  'simulation', 'programs/simulation.cpp', include_directories: root_include,
)
suite_programs = [
  command,
  executable('measure', 'programs/measure.c'),
  executable('loop', 'programs/loop.cpp', include_directories: root_include),
  executable(
    'generate', 'programs/generate.cpp', link_with: simulation, include_directories: root_include,
  ),
  executable(
    'embedded',
    'programs/embedded.cpp',
    'programs/probes.cpp',
    link_with: simulation,
    dependencies: [headwater_cpp, threads],
    include_directories: root_include,
  ),
]
if 'kafka' in built_modules and 'nats' in built_modules
  suite_programs += executable(
    'bare_client',
    'programs/bare_client.cpp',
    dependencies: [dependency('rdkafka'), dependency('libnats')],
  )
endif
alias_target('bench_programs', suite_programs)

# It fails if contenders disagree or a figure cannot be taken, never because of a figure.
test(
  'benchmark suite',
  find_program('python3'),
  args: [
    '-B', files('run.py'), meson.project_build_root(),
    '--scale', '0.01', '--rounds', '1', '--no-peers',
  ],
  depends: suite_programs,
  timeout: 300,
)
test('benchmark agreement', find_program('python3'), args: ['-B', files('test_agreement.py')])
