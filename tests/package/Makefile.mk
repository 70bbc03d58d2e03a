check_LTLIBRARIES += tests/package/saboteur.la
tests_package_saboteur_la_SOURCES = tests/package/saboteur.c
tests_package_saboteur_la_CFLAGS = $(AM_CFLAGS) -fvisibility=default
tests_package_saboteur_la_LDFLAGS = $(PRELOAD_LDFLAGS)

check_PROGRAMS += examples/strided_put
examples_strided_put_LDADD = libarmci.la
examples_strided_put_LDFLAGS = $(TEST_LINK)

# These run on one rank, so they need no launcher. scripts/test runs the whole suite.
check-local: farside-check examples/strided_put $(UNIT_TESTS)
	for unit in $(UNIT_TESTS); do for suite in $$($$unit --list); do $$unit $$suite || exit; done; done
	./farside-check engine
	examples/strided_put | grep -x '  0  0  4  5  6  0'
installcheck-local:
	'$(DESTDIR)$(bindir)'/$(shell echo farside | sed '$(transform)') check engine
