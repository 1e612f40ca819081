engine_sources += files('cgroup.c', 'clock.c', 'machine.c', 'pages.c', 'thread.c')
