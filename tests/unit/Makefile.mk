EXTRA_DIST += tests/unit/.clang-format

if HAVE_CHECK
UNIT_TESTS = tests/unit/unit$(EXEEXT)
check_PROGRAMS += tests/unit/unit
endif
tests_unit_unit_SOURCES = tests/unit/main.c tests/unit/unit.h tests/unit/arena.c \
	tests/unit/arithmetic.c tests/unit/arithmetic.h tests/unit/choices.c \
	tests/unit/constructors.c tests/unit/constructors.h tests/unit/cursors.c \
	tests/unit/from_mpi.c tests/unit/kernels.c tests/unit/layouts.c tests/unit/packing.c \
	tests/unit/packing.h tests/unit/pattern.c tests/unit/pattern.h tests/unit/settings.c \
	tests/unit/members.c tests/unit/region_table.c tests/unit/to_mpi.c tests/unit/topology.c \
	tests/unit/presence.c \
	tests/unit/quirks.c tests/unit/debug.c tests/unit/ucx_wire.c tests/harness/short_float.h
tests_unit_unit_CPPFLAGS = $(AM_CPPFLAGS) $(CHECK_CFLAGS)
tests_unit_unit_LDADD = tests/harness/libharness.la mpi_shim/libcore.la $(CHECK_LIBS)
tests_unit_unit_LDFLAGS = $(TEST_LINK)
