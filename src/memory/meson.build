engine_sources += files('arena.c', 'buffer.c', 'ledger.c', 'pool.c', 'ranges.c')
