# Tests of the whole library in one process, mostly through the C ABI.
gtests += {
  'feed': {
    'sources': [
      files(
        'feed/changed_test.cpp',
        'feed/client.cpp',
        'feed/journal_test.cpp',
        'feed/namesakes_test.cpp',
        'feed/packing_test.cpp',
        'feed/reader_test.cpp',
        'feed/repeats_test.cpp',
        'feed/story.cpp',
        'feed/untrusted_test.cpp',
        'feed/versions_test.cpp',
      ),
      zeromq.found() ? files(
        'feed/old_subscriber_test.cpp',
        'feed/process_test.cpp',
        'feed/proxy.cpp',
        'feed/socket_test.cpp',
      ) : [],
    ],
    'needs': [headwater_internals, declare_dependency(sources: wire[1])],
  },

  'tracker': {
    'sources': [
      files(
        'tracker/arguments_test.cpp',
        'tracker/feed_test.cpp',
        'tracker/graph_test.cpp',
        'tracker/import_test.cpp',
        'tracker/numbers_test.cpp',
        'tracker/restart_test.cpp',
      ),
      get_option('sql') ? files('tracker/query_test.cpp') : [],
    ],
    'needs': [headwater_internals, headwater_cpp.partial_dependency(includes: true), scratch],
  },

  # Only a build that leaves features out has something to show here.
  'edge': {
    'sources': files('edge/edge_test.cpp'),
    'needs': test_support,
    'env': {'HEADWATER_HEADER': meson.project_source_root() / 'capi/include/headwater.h'},
    'if': not get_option('sql') and not zeromq.found(),
  },
}

if not get_option('sql')
  subdir_done()
endif

gtests += {
  'sql': {
    'sources': files(
      'sql/expression_test.cpp',
      'sql/query_test.cpp',
      'sql/refusal_test.cpp',
      'sql/warning_test.cpp',
    ),
    'needs': [test_support, threads],
  },

  'engine': {
    'sources': files(
      'engine/ancestry_test.cpp',
      'engine/checkpoint_test.cpp',
      'engine/misuse_test.cpp',
      'engine/operators_test.cpp',
      'engine/push_test.cpp',
      'engine/time_test.cpp',
    ),
    'needs': test_support,
  },

  'property': {
    'sources': files('engine/property_test.cpp', 'engine/restart_test.cpp'),
    'needs': [property_model, dependency('sqlite3')],
  },

  'questions': {
    'sources': files(
      'questions/outline_test.cpp', 'questions/recorded_run.cpp', 'questions/replay_test.cpp',
      'questions/why_not_test.cpp',
    ),
    'needs': property_model,
  },

  'stages': {
    'sources': files('cluster/figures_test.cpp', 'cluster/workers.cpp', 'cluster/stages_test.cpp'),
    'needs': [headwater_host, property_model],
  },

  'figures': {'sources': files('figures/figures_test.cpp'), 'needs': [test_support, scratch, threads]},

  'lookup': {'sources': files('lookup/lookup_test.cpp'), 'needs': headwater_cpp},
}

# These replace malloc and cap the address space, and a sanitizer needs both for itself.
if get_option('b_sanitize') == 'none'
  gtests += {
    'allocation': {
      'sources': files('limits/allocation_test.cpp', 'limits/failing_heap.cpp'),
      'needs': test_support,
    },
    'limit': {'sources': files('limits/limit_test.cpp'), 'needs': [test_support, threads]},
  }
endif

if zeromq.found()
  subdir('soak')
endif
