foreach name : ['commits', 'replay']
  test('store ' + name,
    executable('test_' + name, 'test_' + name + '.c', dependencies: [store, check_suite]),
    timeout: 300,
  )
endforeach

# The daemon's tests preload it.
shared_module('slow_disk', 'slow_disk.c',
  name_prefix: '',
  override_options: ['b_sanitize=none'],
)
