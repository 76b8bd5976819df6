capi_sources += files('event_batch.cpp', 'feed.cpp', 'reader.cpp')
