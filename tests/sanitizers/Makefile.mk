check_PROGRAMS += tests/sanitizers/planted
tests_sanitizers_planted_LDADD = libarmci.la
tests_sanitizers_planted_LDFLAGS = $(TEST_LINK)
