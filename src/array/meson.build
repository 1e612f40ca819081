engine_sources += files('array.c', 'operation.c', 'run.c', 'walk.c')
