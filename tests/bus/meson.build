if buses.length() == 3
  positions = executable(
    'positions',
    'positions.cpp',
    dependencies: headwater_cli,
    kwargs: test_defaults,
  )
  test(
    'buses',
    find_program('pytest-3', 'pytest'),
    args: ['-q', '-p', 'no:cacheprovider', meson.current_source_dir()],
    env: {
      'HEADWATER': command.full_path(),
      'POSITIONS': positions.full_path(),
      'MODULES': meson.project_build_root() / 'bindings/cli/bus',
      'LD_LIBRARY_PATH': meson.project_build_root() / 'capi',  # for copies of those programs
      'PYTHONDONTWRITEBYTECODE': '1',
    },
    depends: [command, positions],
    suite: 'bus',
    timeout: 900,
  )
else
  warning('The bus tests need -Dkafka, -Dnats and -Dmqtt all enabled')
endif
