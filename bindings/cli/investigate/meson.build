page = custom_target(
  'page',
  input: [
    'page/page.html',
    'page/style.css',
    'page/model.js',
    'page/widgets.js',
    'page/axes.js',
    'page/timeline.js',
    'page/graph.js',
    'page/plot.js',
    'page/main.js',
  ],
  output: 'page_text.hpp',
  command: [files('embed.sh'), '@INPUT@'],
  capture: true,
)

investigate_sources = files(
  'destination.cpp',
  'dot_writer.cpp',
  'export.cpp',
  'prov_writer.cpp',
  'questions.cpp',
  'result_message.cpp',
  'result_printer.cpp',
  'selection.cpp',
  'sqlite_writer.cpp',
  'stream_versions.cpp',
  'view.cpp',
  'what_if.cpp',
) + [page]
