# The library's headers. The Python package installs the whole folder, which adds python.h.
install_headers(
  'towpath/array.h',
  'towpath/arrow.h',
  'towpath/compute.h',
  'towpath/dlpack.h',
  'towpath/dtype.h',
  'towpath/query.h',
  'towpath/status.h',
  'towpath/table.h',
  'towpath/towpath.h',
  preserve_path: true,
)
