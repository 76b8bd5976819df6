check_example = find_program('check.sh')
can_run = {
  'producer': get_option('sql'),
  'subscriber': get_option('sql') and zeromq.found(),
  'tracker': true,
}

# The C and C++ examples print the same.
foreach language : ['c', 'cpp']
  programs = {}
  foreach name : ['producer', 'subscriber', 'tracker']
    program = executable(
      f'@name@_@language@', f'@language@/@name@.@language@', dependencies: headwater_cpp,
    )
    programs += {name: program}
    if can_run[name]
      peer = name == 'subscriber' ? programs['producer'] : []
      test(
        f'example_@name@_@language@',
        check_example,
        args: [files(f'expected/@name@.txt'), program, peer],
        timeout: 120,
      )
    endif
  endforeach
endforeach
