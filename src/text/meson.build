engine_sources += files(
  'format_float.c',
  'format_integer.c',
  'format_time.c',
  'parse_number.c',
  'parse_time.c',
)
