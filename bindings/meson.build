subdir('cpp')
if get_option('command')
  subdir('cli')
endif
