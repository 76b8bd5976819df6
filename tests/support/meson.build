checkout = declare_dependency(
  link_with: static_library(
    'checkout',
    'checkout.cpp',
    cpp_args: '-DHEADWATER_SOURCE="@0@"'.format(meson.project_source_root()),
    kwargs: test_defaults,
  ),
)

scratch = declare_dependency(
  link_with: static_library('scratch', 'scratch.cpp', kwargs: test_defaults),
)

test_support = declare_dependency(
  link_with: static_library(
    'test_support',
    'query.cpp',
    dependencies: [headwater_cpp, fmt],
    kwargs: test_defaults,
  ),
  dependencies: [headwater_cpp, fmt, checkout, scratch],
)

# Random queries, and a slow model of the results and ancestry that each must give.
property_model = declare_dependency(
  link_with: static_library(
    'property_model',
    'property/bags.cpp',
    'property/model.cpp',
    'property/model_joins.cpp',
    'property/model_over.cpp',
    'property/model_patterns.cpp',
    dependencies: [gtest, test_support],
    kwargs: test_defaults,
  ),
  dependencies: test_support,
)
executable('print_models', 'property/print_models.cpp', dependencies: [property_model, gtest], kwargs: test_defaults)
