test(
  'restart',
  find_program('pytest-3', 'pytest'),
  args: ['-q', '-p', 'no:cacheprovider', meson.current_source_dir()],
  env: {'HEADWATER': command.full_path(), 'PYTHONDONTWRITEBYTECODE': '1'},
  depends: command,
  timeout: 600,
)
