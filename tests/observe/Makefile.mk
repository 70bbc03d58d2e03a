check_PROGRAMS += tests/observe/mpi_load tests/observe/armci_load

tests_observe_mpi_load_SOURCES = tests/observe/mpi_load.c tests/observe/load.c tests/observe/load.h
tests_observe_mpi_load_LDADD = $(MPI_TEST_LIBS)
tests_observe_mpi_load_LDFLAGS = $(TEST_LINK)

tests_observe_armci_load_SOURCES = tests/observe/armci_load.c tests/observe/load.c \
	tests/observe/load.h
tests_observe_armci_load_LDADD = $(ARMCI_TEST_LIBS)
tests_observe_armci_load_LDFLAGS = $(TEST_LINK)
