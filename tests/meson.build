# The folders below add their GoogleTest programs to `gtests` and their folders of Python tests to
# `pytests`, and the two loops at the end build and register them all.
gtests = {}
pytests = {}

gtest = [dependency('gtest_main'), dependency('gmock')]
test_header = meson.current_source_dir() / 'support/precompiled.hpp'
test_defaults = {
  'include_directories': [root_include, include_directories('support')],
  'override_options': ['optimization=0'],  # tests build quickly rather than run quickly
}

subdir('support')
gtests += {'cpp': {'sources': cpp_binding_tests, 'needs': test_support, 'if': get_option('sql')}}
subdir('unit')
subdir('integration')
if get_option('command')
  subdir('system')
  if zeromq.found()
    subdir('compat')
    subdir('fuzz')
  endif
endif
subdir('bench')

# Meson precompiles a header once for each target, so one target compiles every program's sources.
# Only its objects are used.
all_sources = []
all_needs = gtest
foreach name, spec : gtests
  if spec.get('if', true)
    all_sources += spec['sources']
    all_needs += spec['needs']
  endif
endforeach
test_objects = static_library(
  'gtests',
  all_sources,
  dependencies: declare_dependency(dependencies: all_needs).partial_dependency(
    compile_args: true, includes: true, sources: true,
  ),
  cpp_pch: test_header,
  build_by_default: false,
  kwargs: test_defaults,
)

foreach name, spec : gtests
  if spec.get('if', true)
    program = executable(
      name + '_test',
      objects: test_objects.extract_objects(spec['sources']),
      dependencies: [gtest, checkout, spec['needs']],
      link_language: 'cpp',
    )
    test(name, program, env: spec.get('env', {}), timeout: 600)
  endif
endforeach

foreach name, spec : pytests
  test(
    name,
    find_program('pytest-3', 'pytest'),
    args: spec['folder'],
    env: {'HEADWATER': command.full_path(), 'PYTHONDONTWRITEBYTECODE': '1'} + spec.get('env', {}),
    depends: [command, spec.get('needs', [])],
    suite: spec.get('suite', []),
    priority: spec.get('priority', 0),
    timeout: 900,
  )
endforeach
