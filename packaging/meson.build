# What other builds and people find the library and the command by.

# As flags, not as required packages, which even users of the shared library would need installed.
static_libraries = ['-lcapnp', '-lkj', '-lfmt', '-lxxhash', '-llz4']
foreach flag, is_used : {
  '-lcctz': get_option('sql'), '-lre2': get_option('sql'), '-lsimdjson': get_option('sql'),
  '-luring': uring.found(), '-lzmq': zeromq.found(),
}
  static_libraries += is_used ? [flag] : []
endforeach
static_libraries += ['-lstdc++', '-lm', '-pthread']

import('pkgconfig').generate(
  shared,
  description: 'Provenance for running stream queries',
  libraries_private: static_libraries,
)

subdir('cmake')

installed = [shared, static]
if get_option('command')
  installed += get_option('cluster') ? [command, cluster] : [command]
  subdir('manual')
endif
# All that `meson install --no-rebuild` needs, without the tests.
alias_target('installed', installed)
