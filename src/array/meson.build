engine_sources += files('array.c')
