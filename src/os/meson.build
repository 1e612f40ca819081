engine_sources += files('cgroup.c', 'clock.c', 'file.c', 'machine.c', 'pages.c', 'thread.c')
