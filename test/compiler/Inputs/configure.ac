AC_INIT([counter], [1])
AM_INIT_AUTOMAKE([foreign no-dependencies])
AC_PROG_CC
LT_INIT([disable-static])
AC_RUN_IFELSE([AC_LANG_PROGRAM([], [return 0;])], [], [AC_MSG_ERROR([cannot run programs])])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
