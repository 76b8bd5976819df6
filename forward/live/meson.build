forward_sources += files(
  'follower.cpp',
  'frame_order.cpp',
  'frame_queue.cpp',
  'live_graph.cpp',
  'live_inputs.cpp',
  'seeking_cursor.cpp',
)
