# Built here for the compiler's warnings, and against the header beside it.
executable('frozen_client', '0.1/client.c', link_with: shared)

test(
  'frozen',
  find_program('pytest-3', 'pytest'),
  args: ['-q', '-p', 'no:cacheprovider', meson.current_source_dir()],
  env: {
    'HEADWATER': command.full_path(),
    'HEADWATER_LIBRARY': shared.full_path(),
    'PYTHONDONTWRITEBYTECODE': '1',
  },
  depends: [command, shared],
  timeout: 300,
)
