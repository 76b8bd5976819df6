# Tests build quickly rather than run quickly.
gtest = [dependency('gtest_main'), dependency('gmock')]
test_defaults = {'include_directories': root_include, 'override_options': ['optimization=0']}

subdir('support')
subdir('base')
if get_option('sql')
  subdir('sql')
  subdir('engine')
endif
subdir('feed')
subdir('tracker')
subdir('limits')
subdir('soak')
subdir('edge')
if get_option('command')
  subdir('cli')
  subdir('bus')
  subdir('restart')
  if zeromq.found()
    subdir('frozen')
    subdir('fuzz')
  endif
endif
if get_option('sql')
  subdir('cluster')
endif
subdir('interop')
subdir('investigate')
subdir('bench')
