/* After a trial the addresses are in one table, which a node's ranks share. A job that joins late
 * is on one node, and learns them a few at a time. */
#include "mpi_shim/engine/wire/ucx/addresses.h"

#include "mpi_shim/runtime/job.h"
#include "mpi_shim/runtime/log.h"
#include "mpi_shim/runtime/report.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

static char *table;
static size_t row_bytes;
static bool is_shared;
static void **joined; /* by peer */

static size_t table_bytes(void) { return row_bytes * fs_job.size; }

void fs_ucx_set_addresses(char *given, size_t bytes)
{
    table = given;
    row_bytes = bytes;
}

void fs_ucx_share_addresses(fs_share_memory *share)
{
    char *shared = table ? share(fs_job.node_comm, (int64_t)table_bytes(), 0) : NULL;
    if (!shared)
        return;
    if (fs_job.rank == fs_job.first_on_node)
        memcpy(shared, table, table_bytes());
    atomic_thread_fence(memory_order_seq_cst);
    PMPI_Barrier(fs_job.node_comm);
    atomic_thread_fence(memory_order_seq_cst);
    free(table);
    table = shared;
    is_shared = true;
    fs_info(WIRE, "the node's ranks share %zu bytes of addresses", table_bytes());
}

void fs_ucx_add_address(int peer, const void *address, size_t bytes)
{
    if (!joined)
        joined = fs_calloc(fs_job.size, sizeof *joined);
    if (!joined[peer])
        joined[peer] = memcpy(fs_realloc(NULL, 1, bytes), address, bytes);
}

const void *fs_ucx_address(int peer)
{
    return table ? table + peer * row_bytes : joined ? joined[peer] : NULL;
}

void fs_ucx_addresses_forget(void)
{
    if (is_shared)
        munmap(table, table_bytes());
    else
        free(table);
    for (int peer = 0; joined && peer < fs_job.size; peer++)
        free(joined[peer]);
    free((void *)joined);
    table = NULL;
    joined = NULL;
    is_shared = false;
}
