check_example = find_program('check.sh')
examples = {}

# The C and C++ examples print the same.
foreach language : ['c', 'cpp']
  foreach name : ['producer', 'tracker']
    program = executable(
      f'@name@_@language@', f'@language@/@name@.@language@', dependencies: headwater_cpp,
    )
    examples += {name: program}
    test(
      f'example @name@_@language@',
      check_example,
      args: [files(f'expected/@name@.txt'), program, name == 'subscriber' ? examples['producer'] : []],
      timeout: 120,
    )
  endforeach
endforeach
