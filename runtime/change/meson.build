runtime_sources += files('call_translator.cpp', 'meaning.cpp', 'reach.cpp', 'succession.cpp')
