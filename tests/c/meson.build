c_tests = [
  'arena',
  'array',
  'buffer',
  'concatenate',
  'copy',
  'csv_read',
  'csv_write',
  'elementwise',
  'factorize',
  'group_scans',
  'groups',
  'join',
  'os',
  'parallel',
  'pool',
  'query_errors',
  'query_group',
  'query_join',
  'row_plan',
  'scatter',
  'segments',
  'sort',
  'spill',
  'statistics',
  'table',
  'table_checks',
  'take',
  'text',
  'text_casts',
  'times',
  'windows',
]

foreach name : c_tests
  program = executable('test_' + name, 'test_' + name + '.c', dependencies: engine_dep)
  test(name, program, timeout: 120)
endforeach
