runtime_sources += files('ancestry.cpp', 'lineage.cpp', 'pages.cpp', 'segment.cpp', 'tracer.cpp')
