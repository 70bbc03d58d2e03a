check_LTLIBRARIES += tests/wire/no_wakeup.la tests/wire/yama.la
tests_wire_no_wakeup_la_SOURCES = tests/wire/no_wakeup.c
tests_wire_no_wakeup_la_CFLAGS = $(AM_CFLAGS) -fvisibility=default
tests_wire_no_wakeup_la_LDFLAGS = $(PRELOAD_LDFLAGS)
tests_wire_yama_la_SOURCES = tests/wire/yama.c
tests_wire_yama_la_CFLAGS = $(AM_CFLAGS) -fvisibility=default
tests_wire_yama_la_LDFLAGS = $(PRELOAD_LDFLAGS)

check_PROGRAMS += tests/wire/ports
tests_wire_ports_SOURCES = tests/wire/ports.c
tests_wire_ports_LDADD = tests/harness/libharness.la mpi_shim/libcore.la
tests_wire_ports_LDFLAGS = $(TEST_LINK)
