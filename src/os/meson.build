engine_sources += files(
  'cgroup.c',
  'clock.c',
  'fiber.c',
  'file.c',
  'library.c',
  'machine.c',
  'pages.c',
  'preload.c',
  'process.c',
  'roster.c',
  'scratch.c',
  'thread.c',
)

shim_sources = files('shim.c')
