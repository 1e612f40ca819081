engine_sources += files('array.c', 'run.c')
