# Tests of single parts, which call internal C++ directly.
gtests += {
  'base': {'sources': files('base/base_test.cpp'), 'needs': headwater_internals},
  'state': {
    'sources': files('state/order_test.cpp'),
    'needs': headwater_internals,
    'if': get_option('sql'),
  },
  'plan': {
    'sources': files('sql/plan_test.cpp'),
    'needs': headwater_internals,
    'env': {'TZ': 'Asia/Tokyo'},
    'if': get_option('sql'),
  },
}

if get_option('command')
  gtests += {
    'cli': {
      'sources': files('cli/health_test.cpp', 'cli/read_test.cpp', 'cli/spelling_test.cpp'),
      'needs': [headwater_cli, cpp.find_library('csv', has_headers: 'csv.h')],
    },
  }
endif
