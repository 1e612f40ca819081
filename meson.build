project(
  'towpath',
  'c',
  version: '0.1.0',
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

subdir('src')
if get_option('python')
  subdir('binding')
  subdir('python')
endif
if get_option('tests')
  subdir('tests/c')
endif
