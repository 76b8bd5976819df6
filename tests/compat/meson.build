# Built here for the compiler's warnings, and against the header beside each.
foreach release : ['0.1', '0.2']
  executable('frozen_client_' + release, release / 'client.c', link_with: shared)
endforeach

pytests += {
  'frozen': {
    'folder': meson.current_source_dir(),
    'env': {'HEADWATER_LIBRARY': shared.full_path()},
    'needs': shared,
  },
}
