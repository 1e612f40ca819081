engine_sources += files('write.c')
