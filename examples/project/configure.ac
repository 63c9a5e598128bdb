# autoreconf -i && mkdir build && cd build && ../configure CC=prange-cc && make
AC_INIT([stats], [1.0])
AM_INIT_AUTOMAKE([foreign])
AC_PROG_CC
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
