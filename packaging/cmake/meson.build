cmake_folder = get_option('libdir') / 'cmake/headwater'
steps_up = []
foreach _ : cmake_folder.split('/')
  steps_up += '..'
endforeach

foreach name : ['headwater-config.cmake', 'headwater-config-version.cmake']
  configure_file(
    input: name + '.in',
    output: name,
    configuration: {
      'VERSION': meson.project_version(),
      'POINTER_SIZE': cpp.sizeof('void*'),
      'INCLUDES': '/'.join(steps_up) / get_option('includedir'),
      'STATIC_LIBRARIES': ';'.join(static_libraries),
    },
    format: 'cmake@',
    install_dir: cmake_folder,
  )
endforeach
