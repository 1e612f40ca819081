if host_machine.endian() != 'little' or cc.sizeof('void *') != 8
  error('towpath needs a 64-bit little-endian machine')
endif

engine_includes = include_directories('.', '../include')
engine_needs = [dependency('threads'), cc.find_library('m'), dependency('dl')]
engine_sources = []
kernel_libraries = []

foreach layer : ['base', 'os', 'runtime', 'memory', 'kernels', 'text', 'array', 'column', 'ops', 'plan', 'device', 'interop', 'csv', 'compute']
  subdir(layer)
endforeach

# The one compilation of the engine. Only the names marked TOW_API are visible outside it.
engine = static_library(
  'towpath',
  engine_sources,
  c_args: '-DTOW_VERSION="@0@"'.format(meson.project_version()),
  dependencies: engine_needs,
  include_directories: engine_includes,
  link_whole: kernel_libraries,
  gnu_symbol_visibility: 'hidden',
  pic: true,
  install: true,
)

# A process may hold two engines, the library and the Python package's. Each must call its own.
bind_locally = '-Wl,-Bsymbolic-functions'

engine_dep = declare_dependency(
  link_with: engine,
  link_args: bind_locally,
  dependencies: engine_needs,
  include_directories: engine_includes,
)

# It stays loaded after dlclose, since idle workers and exported data still point into its code.
library = shared_library(
  'towpath',
  link_whole: engine,
  link_args: [bind_locally, '-Wl,-z,nodelete'],
  dependencies: engine_needs,
  version: meson.project_version(),
  soversion: 0,
  install: true,
)

import('pkgconfig').generate(
  library,
  libraries_private: engine_needs,
  description: 'Arrays and Arrow tables, exchanged without a copy, grouped and joined',
)
