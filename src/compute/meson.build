engine_sources += files('backend.c', 'compute.c', 'on_card.c', 'public.c', 'reduction.c')
