mpi_shim_libcore_la_SOURCES += mpi_shim/observe/profile.c mpi_shim/observe/profile.h
