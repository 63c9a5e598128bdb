# CC=prange-cc meson setup build && meson compile -C build
project('stats', 'c', default_options: ['buildtype=release'])

executable('main', 'main.c', link_with: static_library('stats', 'stats.c'))
