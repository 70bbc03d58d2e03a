# The core: everything under the two APIs. Each library holds a copy.
noinst_LTLIBRARIES += mpi_shim/libcore.la
mpi_shim_libcore_la_SOURCES = mpi_shim/choose.c mpi_shim/choose.h mpi_shim/open.c \
	mpi_shim/profile.c mpi_shim/profile.h mpi_shim/share.h mpi_shim/window.h
mpi_shim_libcore_la_SOURCES += mpi_shim/runtime/clock.h mpi_shim/runtime/job.c \
	mpi_shim/runtime/job.h mpi_shim/runtime/mpi_finalize.c mpi_shim/runtime/mpi_finalize.h \
	mpi_shim/runtime/disconnect.c mpi_shim/runtime/disconnect.h mpi_shim/runtime/file_progress.c mpi_shim/runtime/file_progress.h \
	mpi_shim/runtime/finalize_callbacks.c mpi_shim/runtime/finalize_callbacks.h \
	mpi_shim/runtime/range_check.c mpi_shim/runtime/range_check.h \
	mpi_shim/runtime/muster.c mpi_shim/runtime/muster.h \
	mpi_shim/runtime/mpi_init.c mpi_shim/runtime/mpi_init.h mpi_shim/runtime/next.c \
	mpi_shim/runtime/next.h mpi_shim/runtime/progress.c mpi_shim/runtime/progress.h \
	mpi_shim/runtime/report.c mpi_shim/runtime/report.h mpi_shim/runtime/settings.c \
	mpi_shim/runtime/settings.h mpi_shim/runtime/topology.c mpi_shim/runtime/topology.h \
	mpi_shim/runtime/settings.def
mpi_shim_libcore_la_SOURCES += mpi_shim/engine/arena.c mpi_shim/engine/arena.h \
	mpi_shim/engine/batch.c mpi_shim/engine/batch.h mpi_shim/engine/channel.c \
	mpi_shim/engine/channel.h mpi_shim/engine/completion.c mpi_shim/engine/completion.h \
	mpi_shim/engine/control.c mpi_shim/engine/control.h mpi_shim/engine/create.c \
	mpi_shim/engine/create.h mpi_shim/engine/cross.c mpi_shim/engine/cross.h mpi_shim/engine/cma.c mpi_shim/engine/cma.h \
	mpi_shim/engine/direct.c mpi_shim/engine/direct.h mpi_shim/engine/engine.c \
	mpi_shim/engine/engine.h mpi_shim/engine/epoch.c mpi_shim/engine/epoch.h \
	mpi_shim/engine/exposure.c mpi_shim/engine/exposure.h mpi_shim/engine/fetch.c \
	mpi_shim/engine/fetch.h mpi_shim/engine/futex.c mpi_shim/engine/futex.h \
	mpi_shim/engine/errand.c mpi_shim/engine/errand.h \
	mpi_shim/engine/contest.h mpi_shim/engine/latch.c mpi_shim/engine/latch.h \
	mpi_shim/engine/lock_queue.c mpi_shim/engine/lock_queue.h mpi_shim/engine/mailbox.c \
	mpi_shim/engine/mailbox.h mpi_shim/engine/node.c mpi_shim/engine/node.h \
	mpi_shim/engine/peer.c mpi_shim/engine/peer.h mpi_shim/engine/regions.c \
	mpi_shim/engine/regions.h mpi_shim/engine/reply.c mpi_shim/engine/reply.h \
	mpi_shim/engine/segment.c mpi_shim/engine/segment.h mpi_shim/engine/send.c \
	mpi_shim/engine/send.h mpi_shim/engine/serve.c mpi_shim/engine/serve.h \
	mpi_shim/engine/stream.c mpi_shim/engine/stream.h mpi_shim/engine/stripes.h \
	mpi_shim/engine/wire.h
mpi_shim_libcore_la_SOURCES += mpi_shim/engine/fork.c mpi_shim/engine/fork.h \
	mpi_shim/engine/free_pages.c mpi_shim/engine/free_pages.h mpi_shim/engine/mlockall.c \
	mpi_shim/engine/region_table.c mpi_shim/engine/region_table.h \
	mpi_shim/engine/snapshot.c mpi_shim/engine/snapshot.h
mpi_shim_libcore_la_SOURCES += mpi_shim/native/issue.c mpi_shim/native/issue.h \
	mpi_shim/native/native.c mpi_shim/native/native.h mpi_shim/native/window.c \
	mpi_shim/native/window.h mpi_shim/native/turn.c mpi_shim/native/turn.h \
	mpi_shim/native/library.h
mpi_shim_libcore_la_LIBADD = strided/libstrided.la $(HWLOC_LIBS)

lib_LTLIBRARIES += libfarside_shim.la
libfarside_shim_la_SOURCES = mpi_shim/api/access.c mpi_shim/api/access.h \
	mpi_shim/api/active.c mpi_shim/api/active.h mpi_shim/api/blocking.c mpi_shim/api/comm.c \
	mpi_shim/api/comm.h mpi_shim/api/communication.c mpi_shim/api/create.c \
	mpi_shim/api/entry.h mpi_shim/api/errors.c mpi_shim/api/errors.h mpi_shim/api/hints.c \
	mpi_shim/api/hints.h mpi_shim/api/lock_order.c \
	mpi_shim/api/lock_order.h mpi_shim/api/shared_block.c mpi_shim/api/shared_block.h \
	mpi_shim/api/memory.c mpi_shim/api/operation.c \
	mpi_shim/api/operation.h mpi_shim/api/passive.c mpi_shim/api/query.c \
	mpi_shim/api/request.c mpi_shim/api/request.h mpi_shim/api/start.c mpi_shim/api/wait.c \
	mpi_shim/api/win.c mpi_shim/api/win.h mpi_shim/api/carrier.h
libfarside_shim_la_LIBADD = mpi_shim/libcore.la
libfarside_shim_la_LDFLAGS = -version-info $(LIBRARY_VERSION)
