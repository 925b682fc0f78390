client_calls = static_library('client_calls',
  'client.c',
  'commands.c',
  'courier.c',
  'dialogue.c',
  'fifo.c',
  'frame.c',
  'game.c',
  'inbox.c',
  'local.c',
  'outbox.c',
  'party.c',
  'players.c',
  'replies.c',
  'requests.c',
  'socket.c',
  'thread.c',
  'wire.c',
  include_directories: source_root,
)
client_parts = [client_calls, commands_library, simulation_library]
client_dependencies = [inih, libm, is_windows ? cc.find_library('ws2_32') : dependency('threads')]
survival_client_header = include_directories('.')
if installs_libraries
  install_headers('survival_client.h')
endif

if is_windows
  survival_client_shared = shared_library('survival_client',
    link_whole: client_parts,
    dependencies: client_dependencies,
    kwargs: windows_dll,
  )
  libsurvival_client = declare_dependency(
    link_with: survival_client_shared,
    include_directories: survival_client_header,
  )
  meson.override_dependency('survival_client', libsurvival_client)
  subdir_done()
endif

client_prelinked = custom_target(input: client_parts, kwargs: prelink)
client_localized = custom_target(input: client_prelinked, output: 'survival_client.o',
  command: localize)
survival_client_shared = shared_library('survival_client', client_localized,
  dependencies: client_dependencies,
  kwargs: unix_shared,
)
survival_client_static = static_library('survival_client', client_localized,
  install: installs_libraries,
)
if installs_libraries
  import('pkgconfig').generate(survival_client_shared,
    description: 'A game\'s link to survivald, or to the same simulation in its own process',
    requires_private: inih,
    libraries_private: [libm, '-pthread'],
  )
endif

libsurvival_client = declare_dependency(
  link_with: survival_client_static,
  include_directories: survival_client_header,
  dependencies: client_dependencies,
)
meson.override_dependency('survival_client', libsurvival_client)
