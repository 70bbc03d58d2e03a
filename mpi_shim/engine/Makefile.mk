mpi_shim_libcore_la_SOURCES += %D%/create.c %D%/engine.c %D%/epoch.c %D%/fence.c \
	%D%/placement.c %D%/route.c
mpi_shim_libcore_la_SOURCES += %D%/cache/checks.c %D%/cache/fill.c %D%/cache/promise.c \
	%D%/cache/revalidate.c
mpi_shim_libcore_la_SOURCES += %D%/memory/arena.c %D%/memory/chunks.c %D%/memory/cma.c \
	%D%/memory/direct.c %D%/memory/fork.c %D%/memory/free_pages.c %D%/memory/mappings.c \
	%D%/memory/mlockall.c %D%/memory/node_map.c %D%/memory/region_table.c %D%/memory/regions.c \
	%D%/memory/segment.c %D%/memory/snapshot.c %D%/memory/spare_memory.c %D%/memory/lines.c \
	%D%/memory/huge_pages.c %D%/memory/numa.c
mpi_shim_libcore_la_SOURCES += %D%/node/mailbox.c %D%/node/offload.c %D%/node/shared_table.c \
	%D%/node/sharing.c
mpi_shim_libcore_la_SOURCES += %D%/remote/batch.c %D%/remote/completion.c %D%/remote/credit.c \
	%D%/remote/driver.c %D%/remote/exposure.c %D%/remote/fetch.c %D%/remote/idle_peers.c \
	%D%/remote/gates.c %D%/remote/issue.c %D%/remote/lock_queue.c %D%/remote/peer.c \
	%D%/remote/posts.c %D%/remote/reply.c %D%/remote/send.c %D%/remote/serve.c \
	%D%/remote/serve_cache.c %D%/remote/stream.c %D%/remote/stream_sync.c
mpi_shim_libcore_la_SOURCES += %D%/remote/rdma/keys.c %D%/remote/rdma/registry.c \
	%D%/remote/rdma/transfer.c
mpi_shim_libcore_la_SOURCES += %D%/sync/control.c %D%/sync/futex.c %D%/sync/latch.c
mpi_shim_libcore_la_SOURCES += %D%/wire/buffers.c %D%/wire/choice.c %D%/wire/mpi.c \
	%D%/wire/probe.c %D%/wire/wire.c
include mpi_shim/engine/wire/ucx/Makefile.mk
