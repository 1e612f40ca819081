engine_sources += files('device.c', 'dtype.c', 'status.c', 'version.c')
