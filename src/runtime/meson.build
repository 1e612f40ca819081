engine_sources += files('cpu.c', 'parallel.c', 'relay.c')
