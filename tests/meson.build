# The folders below add their GoogleTest programs to `gtests` and their folders of Python tests to
# `pytests`, and the two loops at the end build and register them all.
gtests = {'cpp': {'sources': cpp_binding_tests, 'needs': headwater_cpp, 'if': get_option('sql')}}
pytests = {}

gtest = [dependency('gtest_main'), dependency('gmock')]
test_defaults = {
  'include_directories': root_include,
  'cpp_args': '-DHEADWATER_SOURCE="@0@"'.format(meson.project_source_root()),
  'override_options': ['optimization=0'],  # tests build quickly rather than run quickly
}

subdir('support')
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

foreach name, spec : gtests
  if spec.get('if', true)
    program = executable(
      name + '_test',
      spec['sources'],
      dependencies: [gtest, spec['needs']],
      kwargs: test_defaults,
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
