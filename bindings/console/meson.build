pages = []
foreach name, page : {'view': ['kViewPage', 'view'], 'console': ['kConsolePage', 'live']}
  pages += custom_target(
    name + '_page',
    input: page[1] / 'page.html',
    output: name + '_page.hpp',
    depfile: name + '_page.d',
    command: [files('embed.sh'), page[0], '@INPUT@', '@DEPFILE@', '@OUTPUT@'],
  )
endforeach
