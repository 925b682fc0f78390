# The real engines and clients. A test skips if its program is missing, unless
# SURVIVALD_REQUIRE_ENGINES is set.
foreach name : ['stock_clients', 'native', 'godot', 'luanti', 'luanti_mods', 'luanti_client']
  test(name, python, args: [tap, files('test_' + name + '.py')], suite: 'all',
    kwargs: black_box + {'timeout': 900})
endforeach

# Neither C# runtime can load a library that needs a sanitizer's.
if get_option('b_sanitize') == 'none'
  test('csharp', python, args: [tap, files('test_csharp.py')], suite: 'all',
    depends: survival_client_shared, kwargs: black_box + {'timeout': 900})
endif

subdir('native')
