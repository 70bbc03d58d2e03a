libfarside_shim_la_SOURCES += mpi_shim/api/handle/attributes.c mpi_shim/api/handle/attributes.h \
	mpi_shim/api/handle/callback.h mpi_shim/api/handle/error_handlers.c \
	mpi_shim/api/handle/error_handlers.h mpi_shim/api/handle/fortran.c \
	mpi_shim/api/handle/keyvals.c mpi_shim/api/handle/keyvals.h mpi_shim/api/handle/name.c \
	mpi_shim/api/handle/proxy.c mpi_shim/api/handle/proxy.h
