# Built here for the compiler's warnings, and against the header beside it.
executable('frozen_client', '0.1/client.c', link_with: shared)

pytests += {
  'frozen': {
    'folder': meson.current_source_dir(),
    'env': {'HEADWATER_LIBRARY': shared.full_path()},
    'needs': shared,
  },
}
