# Tests that run the command. ./dev runs those that need more than Meson builds: cluster, docs,
# interop and package.
here = meson.current_source_dir()
foreach name : ['cli', 'postgres', 'restart']
  pytests += {'system_' + name: {'folder': here / name}}
endforeach

changed_journal = executable(
  'changed_journal',
  'investigate/changed_journal.cpp',
  dependencies: headwater_internals,
  kwargs: test_defaults,
)
pytests += {
  'system_investigate': {
    'folder': here / 'investigate',
    'env': {'CHANGED_JOURNAL': changed_journal.full_path()},
    'needs': changed_journal,
  },
}

if built_modules.length() == modules.keys().length()
  positions = executable(
    'positions', 'bus/positions.cpp', dependencies: headwater_cli, kwargs: test_defaults,
  )
  pytests += {
    'system_bus': {
      'folder': here / 'bus',
      'env': {
        'POSITIONS': positions.full_path(),
        'BINDINGS': meson.project_build_root() / 'bindings',
        'LD_LIBRARY_PATH': meson.project_build_root() / 'capi',  # for copies of those programs
      },
      'needs': positions,
      'suite': 'bus',
      'priority': 1,  # it is the longest and mostly waits, so the others run beside it
    },
  }
else
  warning('The bus tests need -Dkafka, -Dnats, -Dmqtt and -Davro all enabled')
endif

# Built here for the compiler's warnings. test_interop.py uses the installed library instead.
executable('interop_c', 'interop/interop.c', dependencies: headwater)
