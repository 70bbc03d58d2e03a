check_PROGRAMS += tests/hangs/mpi_hangs tests/hangs/armci_hangs tests/hangs/graph

tests_hangs_mpi_hangs_SOURCES = tests/hangs/mpi_hangs.c tests/hangs/scene.c tests/hangs/scene.h
tests_hangs_mpi_hangs_LDADD = $(MPI_TEST_LIBS)
tests_hangs_mpi_hangs_LDFLAGS = $(TEST_LINK)

tests_hangs_armci_hangs_SOURCES = tests/hangs/armci_hangs.c tests/hangs/scene.c tests/hangs/scene.h
tests_hangs_armci_hangs_LDADD = $(ARMCI_TEST_LIBS)
tests_hangs_armci_hangs_LDFLAGS = $(TEST_LINK)

tests_hangs_graph_SOURCES = tests/hangs/graph.c
tests_hangs_graph_LDADD = tests/harness/libharness.la mpi_shim/libcore.la
tests_hangs_graph_LDFLAGS = $(TEST_LINK)
