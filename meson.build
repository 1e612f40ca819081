project(
  'towpath',
  'c',
  version: '0.1.0',
  license: 'MIT',
  license_files: 'LICENSE',
  meson_version: '>= 1.3',
  default_options: ['c_std=c11', 'buildtype=release', 'warning_level=2', 'b_ndebug=if-release'],
)

cc = meson.get_compiler('c')

# A fused multiply-add rounds once where pandas rounds twice.
add_project_arguments('-ffp-contract=off', '-fno-math-errno', '-D_GNU_SOURCE', language: 'c')
add_project_arguments(
  cc.get_supported_arguments('-Wshadow', '-Wstrict-prototypes', '-Wmissing-prototypes', '-Wvla'),
  language: 'c',
)

with_python = get_option('python') == 'true'
if get_option('python') == 'auto'
  python = import('python').find_installation(modules: ['numpy'], required: false)
  with_python = (
    python.found()
    and python.language_version().version_compare('>= 3.11')
    and cc.has_header('Python.h', dependencies: python.dependency(required: false))
  )
endif
summary('Python package', with_python, bool_yn: true)

subdir('include')
subdir('src')
if with_python
  subdir('binding')
  subdir('python')
endif
if get_option('tests')
  subdir('tests/c')
endif
