# cases.py compiles these, since they need Global Arrays and the installed library.
EXTRA_DIST += tests/ga/__init__.py tests/ga/cases.py tests/ga/arrays.c tests/ga/arrays.h \
	tests/ga/placement.c tests/ga/transfers.c tests/ga/fortran.F90
