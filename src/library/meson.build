library_calls = static_library('library_calls',
  'actors.c',
  'details.c',
  'enums.c',
  'explanation.c',
  'instance.c',
  'keys.c',
  'many.c',
  'saving.c',
  'subscriptions.c',
  'values.c',
  'world.c',
  include_directories: source_root,
)
survival_header = include_directories('.')
if installs_libraries
  install_headers('survival.h')
endif

# Windows gets only a DLL, since its objects cannot be joined and hidden as they are below.
if is_windows
  windows_dll = {
    'name_prefix': '',
    'link_args': '-Wl,--version-script=' + meson.current_source_dir() / 'exports.map',
    'link_depends': files('exports.map'),
    'install': true,
  }
  survival_shared = shared_library('survival',
    link_whole: [library_calls, simulation_library],
    dependencies: inih,
    kwargs: windows_dll,
  )
  libsurvival = declare_dependency(link_with: survival_shared, include_directories: survival_header)
  meson.override_dependency('survival', libsurvival)
  subdir_done()
endif

# After link-time optimisation, objcopy still needs machine code. clang's flag for that needs a
# linker plugin which not every clang has, so only a build that already uses the plugin gets it.
to_machine_code = []
if cc.get_id() == 'gcc'
  to_machine_code = '-flinker-output=nolto-rel'
elif get_option('b_lto') or '-flto' in ' '.join(get_option('c_args'))
  to_machine_code = '-flto'
endif

# Visibility means nothing in an archive. So a whole library becomes one object, in which every
# name but the API's is made local, and a game's own `world_create` cannot collide with ours. The
# native client is made in the same way.
prelink = {
  'output': 'prelinked.o',
  'command': [cc.cmd_array(), '-r', '-nostdlib', '-o', '@OUTPUT@', to_machine_code,
    '-Wl,--whole-archive', '@INPUT@', '-Wl,--no-whole-archive'],
}
localize = [find_program('objcopy'), '--wildcard', '--keep-global-symbol=survival_*',
  '@INPUT@', '@OUTPUT@']
unix_shared = {
  'version': meson.project_version(),
  'soversion': '0',
  # Under clang, a sanitizer's runtime comes with the program.
  'override_options': get_option('b_sanitize') == 'none' ? [] : ['b_lundef=false'],
  'install': installs_libraries,
}

prelinked = custom_target(input: [library_calls, simulation_library], kwargs: prelink)
localized = custom_target(input: prelinked, output: 'survival.o', command: localize)
survival_shared = shared_library('survival', localized,
  dependencies: [inih, libm],
  kwargs: unix_shared,
)
survival_static = static_library('survival', localized, install: installs_libraries)
if installs_libraries
  import('pkgconfig').generate(survival_shared,
    description: 'Survival stats for games: health, food, stamina and temperature from a rule file',
    requires_private: inih,
    libraries_private: libm,
  )
endif

libsurvival = declare_dependency(
  link_with: survival_static,
  include_directories: survival_header,
  dependencies: [inih, libm],
)
meson.override_dependency('survival', libsurvival)
