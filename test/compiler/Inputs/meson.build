project('counter', 'c', default_options: ['werror=true'])
threads = dependency('threads')
buggy = executable('buggy_test', 'main.c', dependencies: threads, link_with: shared_library('buggy', 'counter.c'))
fixed = executable('fixed_test', 'main.c', dependencies: threads,
                   link_with: static_library('fixed', 'counter.c', c_args: '-DFIXED'))
test('buggy', buggy, args: ['--unused'])
test('fixed', fixed, args: ['--unused'])
