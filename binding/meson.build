python = import('python').find_installation(pure: false)

numpy_include = run_command(
  python,
  ['-c', 'import numpy; print(numpy.get_include())'],
  check: true,
).stdout().strip()

python.extension_module(
  '_engine',
  files(
    'allocator.c',
    'arguments.c',
    'array.c',
    'array_index.c',
    'array_items.c',
    'arrow_capsules.c',
    'asarray.c',
    'buffer.c',
    'c_api.c',
    'copy_rule.c',
    'csv_write.c',
    'devices.c',
    'dispatcher.c',
    'dtypes.c',
    'errors.c',
    'group_ops.c',
    'invocation.c',
    'lending.c',
    'module.c',
    'objects.c',
    'protocol_arrow.c',
    'protocol_buffer.c',
    'protocol_dlpack.c',
    'protocol_interface.c',
    'protocol_ndarray.c',
    'protocol_nested.c',
    'python_calls.c',
    'row_ops.c',
    'stack_ops.c',
    'table.c',
    'table_export.c',
    'table_import.c',
    'table_schema.c',
    'take_ops.c',
    'text_ops.c',
    'time_ops.c',
    'view.c',
  ),
  # include_directories() refuses an absolute path inside the project, where .venv may be.
  c_args: ['-isystem' + numpy_include, '-DTOW_VERSION="@0@"'.format(meson.project_version())],
  dependencies: engine_dep,
  subdir: 'towpath',
  install: true,
  install_tag: 'python-runtime',
)

subdir('reference')
