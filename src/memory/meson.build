engine_sources += files(
  'arena.c',
  'budget.c',
  'buffer.c',
  'evictor.c',
  'heap.c',
  'interposing.c',
  'ledger.c',
  'pool.c',
  'ranges.c',
  'slabs.c',
  'spill.c',
)
