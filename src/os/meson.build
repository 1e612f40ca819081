engine_sources += files(
  'cgroup.c',
  'clock.c',
  'file.c',
  'machine.c',
  'pages.c',
  'preload.c',
  'process.c',
  'roster.c',
  'scratch.c',
  'thread.c',
)

shim_sources = files('shim.c')
