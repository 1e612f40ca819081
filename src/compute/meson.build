engine_sources += files('backend.c', 'compute.c', 'public.c', 'reduction.c')
