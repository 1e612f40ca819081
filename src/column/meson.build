engine_sources += files('column.c')
