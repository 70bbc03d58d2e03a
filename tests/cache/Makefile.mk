check_PROGRAMS += tests/cache/armci tests/cache/mpi tests/cache/synchronisations
CACHE_TEST_FILES = tests/cache/api.h tests/cache/main.c tests/cache/model.c tests/cache/model.h

tests_cache_armci_SOURCES = $(CACHE_TEST_FILES) tests/cache/api_armci.c
tests_cache_armci_LDADD = tests/armci/libsupport.la $(ARMCI_TEST_LIBS)
tests_cache_armci_LDFLAGS = $(TEST_LINK)

tests_cache_mpi_SOURCES = $(CACHE_TEST_FILES) tests/cache/api_mpi.c
tests_cache_mpi_LDADD = $(MPI_TEST_LIBS)
tests_cache_mpi_LDFLAGS = $(TEST_LINK)

tests_cache_synchronisations_SOURCES = tests/cache/synchronisations.c
tests_cache_synchronisations_LDADD = $(MPI_TEST_LIBS)
tests_cache_synchronisations_LDFLAGS = $(TEST_LINK)
