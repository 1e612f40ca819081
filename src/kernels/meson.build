engine_sources += files('kernels.c')

kernel_sources = files(
  'cast.c',
  'convert.c',
  'delimit.c',
  'gather.c',
  'pivot.c',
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

# GCC vectorises floor and its like only if it may raise "inexact", which nothing here reads.
groups = {
  'kernels': [kernel_sources, []],
  'elementwise': [files('elementwise.c'), ['-fno-trapping-math']],
}

foreach name, flags : variants
  foreach group, parts : groups
    kernel_libraries += static_library(
      group + '_' + name,
      parts[0],
      c_args: flags + parts[1] + ['-DTOW_VARIANT_NAME=' + name],
      include_directories: engine_includes,
      gnu_symbol_visibility: 'hidden',
      pic: true,
    )
  endforeach
endforeach
