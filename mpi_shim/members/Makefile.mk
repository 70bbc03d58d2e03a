mpi_shim_libcore_la_SOURCES += mpi_shim/members/exchange.c mpi_shim/members/exchange.h \
	mpi_shim/members/grid.c mpi_shim/members/grid.h mpi_shim/members/members.c \
	mpi_shim/members/members.h
