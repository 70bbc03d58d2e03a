check_PROGRAMS += tests/memory/mpi tests/memory/armci

MEMORY_TEST_FILES = tests/memory/api.h tests/memory/core.c tests/memory/fork.c \
	tests/memory/huge_pages.c tests/memory/main.c \
	tests/memory/mlockall.c tests/memory/mock_files.c \
	tests/memory/mock_files.h tests/memory/support.c tests/memory/support.h

tests_memory_mpi_SOURCES = $(MEMORY_TEST_FILES) tests/memory/api_mpi.c tests/memory/mpi_cases.c
tests_memory_mpi_LDADD = $(MPI_TEST_LIBS)
tests_memory_mpi_LDFLAGS = $(TEST_LINK)

tests_memory_armci_SOURCES = $(MEMORY_TEST_FILES) tests/memory/api_armci.c \
	tests/memory/armci_cases.c
tests_memory_armci_LDADD = $(ARMCI_TEST_LIBS)
tests_memory_armci_LDFLAGS = $(TEST_LINK)
