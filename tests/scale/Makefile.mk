check_PROGRAMS += tests/scale/arrays tests/scale/incast tests/scale/allocations

DISTRIBUTION_FILES = tests/scale/distribution.c tests/scale/distribution.h

# With flags of its own it gets objects of its own, and shares none with libarmci.
tests_scale_arrays_SOURCES = tests/scale/arrays.c $(DISTRIBUTION_FILES) armci/block_index.c \
	armci/directory.c armci/group.c armci/state.c
tests_scale_arrays_CPPFLAGS = $(AM_CPPFLAGS)
tests_scale_arrays_LDADD = tests/harness/libharness.la mpi_shim/libcore.la
tests_scale_arrays_LDFLAGS = $(TEST_LINK)

tests_scale_incast_SOURCES = tests/scale/incast.c tests/scale/mirror_wire.c \
	tests/scale/mirror_wire.h
tests_scale_incast_LDADD = tests/harness/libharness.la mpi_shim/libcore.la
tests_scale_incast_LDFLAGS = $(TEST_LINK)

tests_scale_allocations_SOURCES = tests/scale/allocations.c $(DISTRIBUTION_FILES)
tests_scale_allocations_LDADD = tests/armci/libsupport.la $(ARMCI_TEST_LIBS)
tests_scale_allocations_LDFLAGS = $(TEST_LINK)
