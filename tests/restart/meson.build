test('restart', pytest, args: meson.current_source_dir(), kwargs: command_test)
