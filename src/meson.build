if host_machine.endian() != 'little' or cc.sizeof('void *') != 8
  error('towpath needs a 64-bit little-endian machine')
endif

engine_includes = include_directories('.', '../include')
engine_needs = [dependency('threads'), cc.find_library('m')]
engine_sources = []
kernel_libraries = []

foreach layer : ['base', 'os', 'runtime', 'memory', 'kernels', 'array', 'column', 'ops', 'interop']
  subdir(layer)
endforeach

engine_dep = declare_dependency(
  link_with: static_library(
    'towpath',
    engine_sources,
    dependencies: engine_needs,
    include_directories: engine_includes,
    link_whole: kernel_libraries,
    gnu_symbol_visibility: 'hidden',
    pic: true,
  ),
  dependencies: engine_needs,
  include_directories: engine_includes,
)
