# install_subdir() takes no patterns, so the cache of every folder is named.
list_caches = '''
import os, sys
os.chdir(sys.argv[1])
for folder, _, _ in os.walk("."):
    print(os.path.normpath(f"{folder}/__pycache__"))
'''
caches = run_command(python, '-c', list_caches, meson.current_source_dir() / 'towpath', check: true)

install_subdir(
  'towpath',
  install_dir: python.get_install_dir(),
  install_tag: 'python-runtime',
  exclude_directories: caches.stdout().split(),
)
install_subdir(
  meson.project_source_root() / 'include' / 'towpath',
  install_dir: python.get_install_dir() / 'towpath' / 'include',
  install_tag: 'python-runtime',
)
