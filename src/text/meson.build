engine_sources += files('format_float.c', 'format_integer.c', 'format_time.c')
