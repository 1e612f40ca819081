install_subdir(
  'towpath',
  install_dir: python.get_install_dir(),
  install_tag: 'python-runtime',
  exclude_directories: ['__pycache__', 'compat/__pycache__', 'rules/__pycache__'],
)
