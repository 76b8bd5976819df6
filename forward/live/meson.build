forward_sources += files(
  'block_index.cpp',
  'follower.cpp',
  'frame_order.cpp',
  'frame_queue.cpp',
  'live_graph.cpp',
  'live_inputs.cpp',
  'seeking_cursor.cpp',
)
