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
    'arrow_capsules.c',
    'devices.c',
    'dispatcher.c',
    'errors.c',
    'group_ops.c',
    'invocation.c',
    'lending.c',
    'memory.c',
    'module.c',
    'objects.c',
    'row_ops.c',
    'table.c',
    'table_export.c',
    'table_import.c',
    'table_schema.c',
    'take_ops.c',
  ),
  # include_directories() refuses an absolute path inside the project, where .venv may be.
  c_args: ['-isystem' + numpy_include, '-DTOW_VERSION="@0@"'.format(meson.project_version())],
  dependencies: engine_dep,
  subdir: 'towpath',
  install: true,
  install_tag: 'python-runtime',
)
