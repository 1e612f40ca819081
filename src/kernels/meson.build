engine_sources += files('kernels.c')

kernel_sources = files(
  'cast.c',
  'convert.c',
  'delimit.c',
  'elementwise.c',
  'gather.c',
  'probe.c',
  'reduce.c',
  'select.c',
  'slots.c',
  'summary.c',
)

variants = {'baseline': []}
if host_machine.cpu_family() == 'x86_64'
  avx2 = ['-mavx2', '-mbmi', '-mbmi2', '-mlzcnt', '-mpopcnt']
  variants += {
    'avx2': avx2,
    'avx512': avx2 + ['-mavx512f', '-mavx512bw', '-mavx512cd', '-mavx512dq', '-mavx512vl'],
  }
endif

foreach name, flags : variants
  kernel_libraries += static_library(
    'kernels_' + name,
    kernel_sources,
    c_args: flags + ['-DTOW_VARIANT_NAME=' + name],
    include_directories: engine_includes,
    gnu_symbol_visibility: 'hidden',
    pic: true,
  )
endforeach
