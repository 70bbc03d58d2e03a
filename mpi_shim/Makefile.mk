# The core: everything under the two APIs. Each library holds a copy.
noinst_LTLIBRARIES += mpi_shim/libcore.la
mpi_shim_libcore_la_SOURCES = %D%/choose.c %D%/open.c
mpi_shim_libcore_la_SOURCES += %D%/device/buffer.c %D%/device/cuda.c %D%/device/detect.c \
	%D%/device/rocm.c
mpi_shim_libcore_la_SOURCES += %D%/hang/call.c %D%/hang/census.c %D%/hang/graph.c \
	%D%/hang/messages.c %D%/hang/print.c %D%/hang/start_up.c %D%/hang/status.c \
	%D%/hang/watch.c
mpi_shim_libcore_la_SOURCES += %D%/lifecycle/disconnect.c %D%/lifecycle/finalize_callbacks.c \
	%D%/lifecycle/mpi_finalize.c %D%/lifecycle/mpi_init.c %D%/lifecycle/name_service.c \
	%D%/lifecycle/own_threads.c %D%/lifecycle/thread_level.c
mpi_shim_libcore_la_SOURCES += %D%/members/exchange.c %D%/members/grid.c %D%/members/members.c
mpi_shim_libcore_la_SOURCES += %D%/native/creation_lock.c %D%/native/issue.c %D%/native/native.c \
	%D%/native/window.c
mpi_shim_libcore_la_SOURCES += %D%/runtime/abort.c %D%/runtime/clients.c %D%/runtime/debug.c \
	%D%/runtime/explanation.c %D%/runtime/forked_child.c %D%/runtime/job.c \
	%D%/runtime/lock_order.c %D%/runtime/log.c %D%/runtime/next.c %D%/runtime/quirks.c \
	%D%/runtime/ranks.c %D%/runtime/report.c %D%/runtime/settings.c %D%/runtime/thread.c \
	%D%/runtime/topology.c
mpi_shim_libcore_la_SOURCES += %D%/runtime/progress/file_progress.c %D%/runtime/progress/napping.c \
	%D%/runtime/progress/progress.c %D%/runtime/progress/sleeping.c
mpi_shim_libcore_la_LIBADD = strided/libstrided.la mpi_shim/loader/libloader.la $(HWLOC_LIBS)
include mpi_shim/engine/Makefile.mk
include mpi_shim/loader/Makefile.mk
include mpi_shim/observe/Makefile.mk

lib_LTLIBRARIES += libfarside_shim.la
libfarside_shim_la_SOURCES = %D%/api/blocking.c %D%/api/comm.c %D%/api/communication.c \
	%D%/api/create.c %D%/api/errors.c %D%/api/hints.c %D%/api/memory.c %D%/api/operation.c \
	%D%/api/query.c %D%/api/request.c %D%/api/roll_call.c %D%/api/shared_block.c \
	%D%/api/stand_ins.c %D%/api/timed.c %D%/api/wait.c %D%/api/win.c
libfarside_shim_la_SOURCES += %D%/api/epoch/access.c %D%/api/epoch/active.c \
	%D%/api/epoch/deferred_lock.c %D%/api/epoch/explain.c %D%/api/epoch/passive.c \
	%D%/api/epoch/targets.c
libfarside_shim_la_SOURCES += %D%/api/handle/attributes.c %D%/api/handle/error_handlers.c \
	%D%/api/handle/fortran.c %D%/api/handle/keyvals.c %D%/api/handle/name.c \
	%D%/api/handle/proxy.c
libfarside_shim_la_SOURCES += %D%/api/startup/osc_selection.c %D%/api/startup/sessions.c \
	%D%/api/startup/start.c %D%/api/startup/unused.c
libfarside_shim_la_LIBADD = mpi_shim/libcore.la
libfarside_shim_la_LDFLAGS = -version-info $(LIBRARY_VERSION) $(LIBRARY_RELEASE) \
	$(call with_imports,libfarside_shim)
EXTRA_libfarside_shim_la_DEPENDENCIES = $(call imports,libfarside_shim)
libfarside_shim.imports.o: $(libfarside_shim_la_OBJECTS) mpi_shim/libcore.la
