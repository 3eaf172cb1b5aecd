lib_LTLIBRARIES = libbuggy.la
libbuggy_la_SOURCES = counter.c
noinst_PROGRAMS = buggy_test fixed_test
buggy_test_SOURCES = main.c
buggy_test_LDADD = libbuggy.la
buggy_test_LDFLAGS = -no-install
fixed_test_SOURCES = main.c counter.c
fixed_test_CPPFLAGS = -DFIXED
