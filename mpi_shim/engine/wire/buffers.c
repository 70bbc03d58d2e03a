/* A free list for each lane, which grows on demand up to the lane's cap. */
#include "mpi_shim/engine/wire/buffers.h"

#include "mpi_shim/runtime/debug.h"
#include "mpi_shim/runtime/report.h"

#include <stdlib.h>

enum { LANE_BYTES = 16 << 20, MOST_BUFFERS = 256 };

int64_t fs_buffer_bytes;

static struct pool {
    struct fs_buffer *spare;
    int taken;
} pools[FS_LANES];

bool fs_buffer_is_available(enum fs_lane lane)
{
    return pools[lane].taken < MOST_BUFFERS && pools[lane].taken * fs_buffer_bytes < LANE_BYTES;
}

static struct fs_buffer *new_buffer(void)
{
    void *memory;
    if (posix_memalign(&memory, _Alignof(struct fs_buffer),
                       sizeof(struct fs_buffer) + fs_buffer_bytes) != 0)
        fs_die(
            "out of memory for a message buffer; raise `ulimit -v` or lower FARSIDE_BUFFER_SIZE");
    return memory;
}

struct fs_buffer *fs_buffer_take(enum fs_lane lane, int peer)
{
    struct fs_buffer *buffer = pools[lane].spare;
    if (buffer)
        pools[lane].spare = buffer->next;
    else
        buffer = new_buffer();
    pools[lane].taken++;
    *buffer = (struct fs_buffer){.lane = lane, .peer = peer};
    return buffer;
}

void fs_buffer_return(struct fs_buffer *buffer)
{
    struct pool *pool = &pools[buffer->lane];
    fs_assert(pool->taken > 0);
    buffer->next = pool->spare;
    pool->spare = buffer;
    pool->taken--;
}

void fs_buffers_free(void)
{
    for (struct pool *pool = pools; pool < pools + FS_LANES; pool++) {
        fs_assert(pool->taken == 0);
        for (struct fs_buffer *buffer; (buffer = pool->spare); free(buffer))
            pool->spare = buffer->next;
    }
}
