# The core: everything under the two APIs. Each library holds a copy.
noinst_LTLIBRARIES += mpi_shim/libcore.la
mpi_shim_libcore_la_SOURCES = mpi_shim/choose.c mpi_shim/choose.h mpi_shim/open.c \
	mpi_shim/share.h mpi_shim/window.h
mpi_shim_libcore_la_SOURCES += mpi_shim/observe/profile.c mpi_shim/observe/profile.h
mpi_shim_libcore_la_SOURCES += mpi_shim/lifecycle/disconnect.c \
	mpi_shim/lifecycle/disconnect.h mpi_shim/lifecycle/finalize_callbacks.c \
	mpi_shim/lifecycle/finalize_callbacks.h mpi_shim/lifecycle/mpi_finalize.c \
	mpi_shim/lifecycle/mpi_finalize.h mpi_shim/lifecycle/mpi_init.c \
	mpi_shim/lifecycle/mpi_init.h mpi_shim/lifecycle/oob_barrier.c \
	mpi_shim/lifecycle/oob_barrier.h
mpi_shim_libcore_la_SOURCES += mpi_shim/runtime/abi.h mpi_shim/runtime/cache_line.h \
	mpi_shim/runtime/clock.h mpi_shim/runtime/debug.c mpi_shim/runtime/debug.h \
	mpi_shim/runtime/file_progress.c mpi_shim/runtime/file_progress.h mpi_shim/runtime/job.c \
	mpi_shim/runtime/job.h mpi_shim/runtime/lock_order.c mpi_shim/runtime/lock_order.h \
	mpi_shim/runtime/log.c mpi_shim/runtime/log.h mpi_shim/runtime/next.c \
	mpi_shim/runtime/next.h mpi_shim/runtime/progress.c mpi_shim/runtime/progress.h \
	mpi_shim/runtime/quirks.c mpi_shim/runtime/quirks.def mpi_shim/runtime/quirks.h \
	mpi_shim/runtime/range_check.c mpi_shim/runtime/range_check.h mpi_shim/runtime/report.c \
	mpi_shim/runtime/report.h mpi_shim/runtime/settings.c mpi_shim/runtime/settings.def \
	mpi_shim/runtime/settings.h mpi_shim/runtime/topology.c mpi_shim/runtime/topology.h
mpi_shim_libcore_la_SOURCES += mpi_shim/native/creation_lock.c \
	mpi_shim/native/creation_lock.h mpi_shim/native/issue.c mpi_shim/native/issue.h \
	mpi_shim/native/native.c mpi_shim/native/native.h mpi_shim/native/window.c \
	mpi_shim/native/window.h
mpi_shim_libcore_la_SOURCES += mpi_shim/engine/create.c mpi_shim/engine/create.h \
	mpi_shim/engine/engine.c mpi_shim/engine/engine.h mpi_shim/engine/epoch.c \
	mpi_shim/engine/epoch.h mpi_shim/engine/route.c mpi_shim/engine/route.h
mpi_shim_libcore_la_SOURCES += mpi_shim/engine/sync/control.c mpi_shim/engine/sync/control.h \
	mpi_shim/engine/sync/futex.c mpi_shim/engine/sync/futex.h mpi_shim/engine/sync/latch.c \
	mpi_shim/engine/sync/latch.h
mpi_shim_libcore_la_SOURCES += mpi_shim/engine/memory/arena.c mpi_shim/engine/memory/arena.h \
	mpi_shim/engine/memory/cma.c mpi_shim/engine/memory/cma.h mpi_shim/engine/memory/direct.c \
	mpi_shim/engine/memory/direct.h mpi_shim/engine/memory/engine_window.h \
	mpi_shim/engine/memory/fork.c mpi_shim/engine/memory/fork.h \
	mpi_shim/engine/memory/free_pages.c mpi_shim/engine/memory/free_pages.h \
	mpi_shim/engine/memory/mlockall.c mpi_shim/engine/memory/node_map.c \
	mpi_shim/engine/memory/node_map.h mpi_shim/engine/memory/region_table.c \
	mpi_shim/engine/memory/region_table.h mpi_shim/engine/memory/regions.c \
	mpi_shim/engine/memory/regions.h mpi_shim/engine/memory/segment.c \
	mpi_shim/engine/memory/segment.h mpi_shim/engine/memory/snapshot.c \
	mpi_shim/engine/memory/snapshot.h mpi_shim/engine/memory/stripes.h
mpi_shim_libcore_la_SOURCES += mpi_shim/engine/node/mailbox.c mpi_shim/engine/node/mailbox.h \
	mpi_shim/engine/node/offload.c mpi_shim/engine/node/offload.h mpi_shim/engine/node/private.c \
	mpi_shim/engine/node/private.h mpi_shim/engine/node/sharing.c mpi_shim/engine/node/sharing.h \
	mpi_shim/engine/node/tuner.h
mpi_shim_libcore_la_SOURCES += mpi_shim/engine/remote/batch.c mpi_shim/engine/remote/batch.h \
	mpi_shim/engine/remote/completion.c mpi_shim/engine/remote/completion.h \
	mpi_shim/engine/remote/exposure.c mpi_shim/engine/remote/exposure.h \
	mpi_shim/engine/remote/fetch.c mpi_shim/engine/remote/fetch.h \
	mpi_shim/engine/remote/format.h mpi_shim/engine/remote/lock_queue.c \
	mpi_shim/engine/remote/lock_queue.h mpi_shim/engine/remote/peer.c \
	mpi_shim/engine/remote/peer.h mpi_shim/engine/remote/reply.c mpi_shim/engine/remote/reply.h \
	mpi_shim/engine/remote/send.c mpi_shim/engine/remote/send.h mpi_shim/engine/remote/serve.c \
	mpi_shim/engine/remote/serve.h mpi_shim/engine/remote/stream.c \
	mpi_shim/engine/remote/stream.h
mpi_shim_libcore_la_SOURCES += mpi_shim/engine/wire/buffers.c mpi_shim/engine/wire/buffers.h \
	mpi_shim/engine/wire/mpi.c mpi_shim/engine/wire/wire.c mpi_shim/engine/wire/wire.h
mpi_shim_libcore_la_LIBADD = strided/libstrided.la $(HWLOC_LIBS)

lib_LTLIBRARIES += libfarside_shim.la
libfarside_shim_la_SOURCES = mpi_shim/api/blocking.c mpi_shim/api/comm.c mpi_shim/api/comm.h \
	mpi_shim/api/communication.c mpi_shim/api/create.c mpi_shim/api/entry.h \
	mpi_shim/api/errors.c mpi_shim/api/errors.h mpi_shim/api/hints.c mpi_shim/api/hints.h \
	mpi_shim/api/memory.c mpi_shim/api/operation.c mpi_shim/api/operation.h \
	mpi_shim/api/osc_selection.c mpi_shim/api/osc_selection.h mpi_shim/api/query.c \
	mpi_shim/api/request.c mpi_shim/api/request.h mpi_shim/api/shared_block.c \
	mpi_shim/api/shared_block.h mpi_shim/api/start.c mpi_shim/api/wait.c mpi_shim/api/win.c \
	mpi_shim/api/win.h
libfarside_shim_la_SOURCES += mpi_shim/api/epoch/access.c mpi_shim/api/epoch/access.h \
	mpi_shim/api/epoch/active.c mpi_shim/api/epoch/active.h mpi_shim/api/epoch/deferred_lock.c \
	mpi_shim/api/epoch/deferred_lock.h mpi_shim/api/epoch/passive.c
libfarside_shim_la_LIBADD = mpi_shim/libcore.la
libfarside_shim_la_LDFLAGS = -version-info $(LIBRARY_VERSION)
