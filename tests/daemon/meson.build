foreach name : ['config_files', 'reload', 'clock', 'protocol', 'redis_clients', 'events', 'actors', 'storage',
                'long_commands', 'resends', 'attaching', 'damage', 'full_disk', 'slow_disk', 'migration', 'harm',
                'effect_commands', 'sync']
  test('daemon_' + name, python, args: [tap, files('test_' + name + '.py')], kwargs: black_box)
endforeach
test('daemon_kills', python, args: [tap, files('test_kills.py')], suite: 'all', kwargs: black_box)
test('daemon_power_cut', python, args: [tap, files('test_power_cut.py')], suite: 'all', kwargs: black_box)
