if HAVE_UCX
mpi_shim_libcore_la_SOURCES += %D%/addresses.c %D%/connection.c %D%/filter.c %D%/idle.c \
	%D%/inbox.c %D%/interfaces.c %D%/library.c %D%/messages.c %D%/ports.c %D%/rma.c \
	%D%/set_up.c %D%/worker.c
else
mpi_shim_libcore_la_SOURCES += %D%/absent.c
endif
