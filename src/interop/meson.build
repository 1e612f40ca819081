engine_sources += files(
  'arrow_build.c',
  'arrow_check.c',
  'arrow_copy.c',
  'arrow_format.c',
  'arrow_scan.c',
  'arrow_settle.c',
  'dlpack.c',
  'table.c',
  'table_copy.c',
  'table_export.c',
  'table_import.c',
  'table_stream.c',
)
