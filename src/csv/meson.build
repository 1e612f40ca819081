engine_sources += files(
  'read.c',
  'read_fields.c',
  'read_rows.c',
  'read_split.c',
  'scan.c',
  'write.c',
)
