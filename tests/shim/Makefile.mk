# Plain MPI programs: the shim reaches them only when they are run.
check_PROGRAMS += tests/shim/rma tests/shim/threads tests/shim/fatal tests/shim/model \
	tests/shim/waiting tests/shim/large tests/shim/sabotaged tests/shim/with_armci \
	tests/shim/mailbox tests/shim/offload tests/shim/resources tests/shim/epochs
check_LTLIBRARIES += tests/shim/libsupport.la

tests_shim_libsupport_la_SOURCES = tests/shim/main.c tests/shim/support.c tests/shim/support.h \
	tests/shim/elements.c tests/shim/elements.h tests/shim/reference.c tests/shim/shapes.c \
	tests/shim/shapes.h tests/shim/transfer.c tests/shim/transfer.h \
	tests/harness/short_float.h
SHIM_TEST_LIBS = tests/shim/libsupport.la $(MPI_TEST_LIBS)

tests_shim_rma_SOURCES = tests/shim/active.c tests/shim/atomics.c tests/shim/attributes.c \
	tests/shim/datatypes.c tests/shim/dynamic.c tests/shim/errors.c tests/shim/large_counts.c \
	tests/shim/passive.c tests/shim/progress.c tests/shim/requests.c tests/shim/shared.c \
	tests/shim/blocking.c tests/shim/trials.c tests/shim/windows.c tests/shim/aliasing.c
tests_shim_rma_LDADD = $(SHIM_TEST_LIBS)
tests_shim_rma_LDFLAGS = $(TEST_LINK)

tests_shim_threads_LDADD = $(SHIM_TEST_LIBS)
tests_shim_threads_LDFLAGS = $(TEST_LINK)

tests_shim_epochs_LDADD = $(SHIM_TEST_LIBS)
tests_shim_epochs_LDFLAGS = $(TEST_LINK)

tests_shim_fatal_LDADD = $(SHIM_TEST_LIBS)
tests_shim_fatal_LDFLAGS = $(TEST_LINK)

tests_shim_model_SOURCES = tests/shim/model.c tests/shim/actor.c tests/shim/actor.h
tests_shim_model_LDADD = $(SHIM_TEST_LIBS)
tests_shim_model_LDFLAGS = $(TEST_LINK)

tests_shim_sabotaged_SOURCES = $(tests_shim_model_SOURCES) tests/shim/saboteur.c
tests_shim_sabotaged_LDADD = $(SHIM_TEST_LIBS)
tests_shim_sabotaged_LDFLAGS = $(TEST_LINK)

tests_shim_waiting_SOURCES = tests/shim/crowd.c tests/shim/fairness.c tests/shim/timeout.c
tests_shim_waiting_LDADD = $(SHIM_TEST_LIBS)
tests_shim_waiting_LDFLAGS = $(TEST_LINK)

tests_shim_large_LDADD = $(SHIM_TEST_LIBS)
tests_shim_large_LDFLAGS = $(TEST_LINK)

# It counts the shim's calls to the kernel by standing in for the C library.
tests_shim_mailbox_LDADD = $(SHIM_TEST_LIBS)
tests_shim_mailbox_LDFLAGS = $(TEST_LINK) -export-dynamic

tests_shim_offload_LDADD = $(SHIM_TEST_LIBS)
tests_shim_offload_LDFLAGS = $(TEST_LINK) -export-dynamic

tests_shim_resources_LDADD = $(SHIM_TEST_LIBS)
tests_shim_resources_LDFLAGS = $(TEST_LINK)

tests_shim_with_armci_LDADD = tests/shim/libsupport.la $(ARMCI_TEST_LIBS)
tests_shim_with_armci_LDFLAGS = $(TEST_LINK)
