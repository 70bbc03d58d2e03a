mpi_shim_libcore_la_SOURCES += mpi_shim/hang/call.c mpi_shim/hang/call.h mpi_shim/hang/census.c \
	mpi_shim/hang/census.h mpi_shim/hang/graph.c mpi_shim/hang/graph.h mpi_shim/hang/messages.c \
	mpi_shim/hang/messages.h mpi_shim/hang/print.c mpi_shim/hang/print.h mpi_shim/hang/start_up.c \
	mpi_shim/hang/start_up.h mpi_shim/hang/status.c mpi_shim/hang/status.h mpi_shim/hang/watch.c \
	mpi_shim/hang/watch.h mpi_shim/lifecycle/own_threads.c mpi_shim/lifecycle/own_threads.h \
	mpi_shim/runtime/explanation.c mpi_shim/runtime/explanation.h
