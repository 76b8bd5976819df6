test_support = declare_dependency(
  link_with: static_library(
    'test_support', 'query.cpp', 'scratch.cpp', dependencies: [headwater_cpp, fmt], kwargs: test_defaults,
  ),
  dependencies: [headwater_cpp, fmt],
)
