subdir('cpp')
if get_option('command')
  subdir('connectors')
  subdir('cli')
  subdir('cluster')
endif
