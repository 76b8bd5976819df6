if buses.length() == 3
  positions = executable(
    'positions',
    'positions.cpp',
    dependencies: headwater_cli,
    kwargs: test_defaults,
  )
  test(
    'buses',
    pytest,
    args: meson.current_source_dir(),
    env: command_environment + {
      'POSITIONS': positions.full_path(),
      'MODULES': meson.project_build_root() / 'bindings/cli/bus',
      'LD_LIBRARY_PATH': meson.project_build_root() / 'capi',  # for copies of those programs
    },
    depends: [command, positions],
    suite: 'bus',
    priority: 1,  # it is the longest and mostly waits, so the others run beside it
    timeout: 900,
  )
else
  warning('The bus tests need -Dkafka, -Dnats and -Dmqtt all enabled')
endif
