interpreter_sources = files('functions.c', 'interpreter.c', 'modify.c')
rules_sources = interpreter_sources + files(
  'assemble.c',
  'builder.c',
  'builder_acts.c',
  'check.c',
  'compile.c',
  'compile_settling.c',
  'compiler.c',
  'constants.c',
  'days.c',
  'definitions.c',
  'dependencies.c',
  'feedback.c',
  'fuse.c',
  'labels.c',
  'lower_effect.c',
  'lower_expression.c',
  'lower_pulse.c',
  'lower_settling.c',
  'lower_statement.c',
  'lowering.c',
  'machine.c',
  'modifier_plan.c',
  'number.c',
  'operations.c',
  'parse_call.c',
  'parse_column.c',
  'parse_expression.c',
  'parse_lists.c',
  'parse_name.c',
  'parse_statement.c',
  'parser.c',
  'program.c',
  'query.c',
  'ranges.c',
  'requests.c',
  'table.c',
  'warnings.c',
)

# The interpreter is built again for each wider instruction set, and one is chosen at run time.
wide_interpreters = []
if host_machine.cpu_family() == 'x86_64'
  foreach name, flags : {'avx2': ['-mavx2'], 'avx512': ['-mavx512f', '-mavx512dq']}
    wide_interpreters += static_library('interpreter_' + name, interpreter_sources,
      c_args: flags + ['-DLANES_' + name.to_upper()],
      include_directories: source_root,
      gnu_symbol_visibility: 'hidden',
    )
  endforeach
endif
