# Each is built here for the emulator, and embedded with the headers that it includes for NVRTC.
device_kernels = files(
  'kernels/fold.c',
  'kernels/join.c',
  'kernels/map.c',
  'kernels/order.c',
  'kernels/places.c',
  'kernels/prefix.c',
  'kernels/radix.c',
  'kernels/runs.c',
  'kernels/scan.c',
)

engine_sources += device_kernels
engine_sources += custom_target(
  input: device_kernels,
  output: 'embedded.c',
  depfile: 'embedded.d',
  command: [find_program('embed.py'), meson.project_source_root(), '@OUTPUT@', '@DEPFILE@', '@INPUT@'],
)

engine_sources += files(
  'allocation.c',
  'arrays/describing.c',
  'arrays/fold.c',
  'arrays/listing.c',
  'arrays/map.c',
  'arrays/picking.c',
  'arrays/scan.c',
  'card.c',
  'cuda/cache.c',
  'cuda/compiler.c',
  'cuda/driver.c',
  'emulator/driver.c',
  'emulator/grid.c',
  'emulator/memory.c',
  'emulator/shared.c',
  'emulator/streams.c',
  'kernels/number.c',
  'offload/factorize.c',
  'offload/join.c',
  'offload/sort.c',
  'offload/trip.c',
  'pool.c',
  'radix.c',
  'sort.c',
  'transfer.c',
  'work.c',
)
