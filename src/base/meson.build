engine_sources += files('dtype.c', 'status.c', 'version.c')
