# It links nothing of the engine, so that it can judge towpath as it judges any other library.
python.extension_module(
  '_reference',
  files(
    'arrow_consumer.c',
    'arrow_producer.c',
    'block.c',
    'buffer.c',
    'dlpack_consumer.c',
    'dlpack_producer.c',
    'module.c',
  ),
  include_directories: include_directories('..', '../../include'),
  dependencies: dependency('threads'),
  subdir: 'towpath/conformance',
  install: true,
  install_tag: 'python-runtime',
)
