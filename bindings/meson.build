subdir('cpp')
if get_option('command')
  subdir('connectors')
  subdir('http')
  subdir('flink/collector')
  subdir('console')
  subdir('cli')
  subdir('cluster')
endif
