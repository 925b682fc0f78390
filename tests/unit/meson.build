check_suite = declare_dependency(
  link_with: static_library('check_suite', 'suite.c', include_directories: source_root,
    dependencies: check),
  include_directories: ['.', source_root],
  dependencies: check,
)
unit_support = static_library('unit_support', 'game.c', 'random_rules.c', 'story.c',
  dependencies: [simulation, check],
)

foreach name : [
  'compile_errors',
  'containers',
  'effects',
  'expressions',
  'functions',
  'fusion',
  'golden',
  'instances',
  'kept_replies',
  'layers',
  'modifier_lists',
  'numbers',
  'properties',
  'quiet_hits',
  'requests',
  'roster',
  'rule_changes',
  'saving',
  'settling',
  'subsystem',
]
  program = executable('test_' + name, 'test_' + name + '.c',
    c_args: '-DSURVIVALD="' + survivald.full_path() + '"',
    link_with: unit_support,
    dependencies: [name in ['kept_replies', 'requests'] ? commands : simulation, check_suite],
  )
  test('unit ' + name, program, depends: name == 'instances' ? survivald : [], timeout: 1200)
endforeach

# It makes builds of its own, so a sanitizer build need not repeat it.
if get_option('b_sanitize') == 'none'
  test('golden variants', python,
    args: [tap, files('test_variants.py')],
    suite: 'all',
    kwargs: black_box + {'timeout': 1800},
  )
endif
