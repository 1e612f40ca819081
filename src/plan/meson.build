engine_sources += files(
  'row_basics.c',
  'row_edits.c',
  'row_floats.c',
  'row_formats.c',
  'row_integers.c',
  'row_plan.c',
  'row_searches.c',
)
