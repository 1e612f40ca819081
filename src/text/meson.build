engine_sources += files(
  'calendar.c',
  'format_float.c',
  'format_integer.c',
  'format_time.c',
  'parse_number.c',
  'parse_time.c',
  'time_reader.c',
  'time_writer.c',
)
