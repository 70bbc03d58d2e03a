libfarside_shim_la_SOURCES += mpi_shim/api/timed/blocking.c \
	mpi_shim/api/timed/library_window.c mpi_shim/api/timed/library_window.h \
	mpi_shim/api/timed/pass.c mpi_shim/api/timed/pass.h \
	mpi_shim/api/timed/rma.c
