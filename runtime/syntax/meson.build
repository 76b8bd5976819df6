bison = find_program('bison', version: '>=3.6')
grammar = custom_target(
  'grammar',
  input: 'grammar.y',
  output: ['grammar.cpp', 'grammar.hpp'],
  command: [bison, '-Wall', '-Wno-precedence', '--defines=@OUTPUT1@', '--output=@OUTPUT0@', '@INPUT@'],
)

syntax_sources = [grammar] + files(
  'advice.cpp',
  'escapes.cpp',
  'keywords.cpp',
  'lexer.cpp',
  'parser.cpp',
  'refusal.cpp',
  'tree_builder.cpp',
  'tree_builder_exprs.cpp',
)
