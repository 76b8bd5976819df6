install_subdir(
  '../../docs', install_dir: get_option('datadir') / 'doc/headwater', strip_directory: true,
)
foreach folder : ['c', 'cpp', 'data', 'flink', 'python']
  install_subdir(
    '../../examples' / folder,
    install_dir: get_option('datadir') / 'doc/headwater/examples',
    exclude_directories: '__pycache__',
  )
endforeach

# The rest is made from what the command prints.
if meson.is_cross_build()
  subdir_done()
endif

foreach template, place : {
  'headwater.1.in': [get_option('mandir') / 'man1', 'headwater.1'],
  'headwater.bash.in': [get_option('datadir') / 'bash-completion/completions', 'headwater'],
  'headwater.zsh.in': [get_option('datadir') / 'zsh/site-functions', '_headwater'],
  'headwater.fish.in': [get_option('datadir') / 'fish/vendor_completions.d', 'headwater.fish'],
}
  installed += custom_target(
    input: template,
    output: place[1],
    command: [find_program('python3'), '-B', files('generate.py'), command, '@INPUT@'],
    depend_files: ['completions.py', 'man_page.py', 'usage.py'],
    capture: true,
    install: true,
    install_dir: place[0],
  )
endforeach
