/* Registers memory with UCX, and issues its puts, gets and flushes. */
#include "mpi_shim/engine/wire/ucx/rma.h"

#include "mpi_shim/engine/wire/ucx/connection.h"
#include "mpi_shim/runtime/clock.h"
#include "mpi_shim/runtime/job.h"
#include "mpi_shim/runtime/log.h"
#include "mpi_shim/runtime/report.h"
#include "strided/layout.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

enum { LEAST_THRESHOLD = 512, MOST_THRESHOLD = 64 << 10 };
/* A long row is registered in parts, so that the adapter carries one while the next is prepared. */
enum { MOST_IN_PLACE = 4 << 20 };
enum {
    LOCAL_ACCESS = UCP_MEM_MAP_PROT_LOCAL_READ | UCP_MEM_MAP_PROT_LOCAL_WRITE,
    REMOTE_ACCESS = UCP_MEM_MAP_PROT_REMOTE_READ | UCP_MEM_MAP_PROT_REMOTE_WRITE,
};

static int64_t pinned_bytes;
static const char *why_none;
static bool is_carried;

/* Half is left for the queues and buffers of UCX and MPI, whose failure would end the job. An
 * origin may choose any adapter, so UCX registers with each, and the kernel counts the pages each
 * time. */
static int64_t most_pinned(void)
{
    struct rlimit limit;
    getrlimit(RLIMIT_MEMLOCK, &limit);
    return fs_ucx_worker.adapters && limit.rlim_cur != RLIM_INFINITY
               ? (int64_t)(limit.rlim_cur / 2 / fs_ucx_worker.adapters)
               : INT64_MAX;
}

static bool pack_key(struct fs_pinned *pinned)
{
    void *packed;
    size_t bytes;
    if (ucx.ucp_rkey_pack(fs_ucx_worker.context, pinned->handle, &packed, &bytes) != UCS_OK)
        return false;
    const bool fits = bytes <= sizeof pinned->key;
    if (fits)
        memcpy(pinned->key, packed, bytes);
    pinned->key_bytes = (int)bytes;
    ucx.ucp_rkey_buffer_release(packed);
    return fits;
}

static void unmap(ucp_mem_h handle, int64_t bytes)
{
    ucx.ucp_mem_unmap(fs_ucx_worker.context, handle);
    pinned_bytes -= bytes;
    fs_debug(WIRE, "deregistered %" PRId64 " bytes", bytes);
}

/* Null if the memory cannot be registered. */
static ucp_mem_h map(void *memory, int64_t bytes, unsigned access)
{
    if (bytes > most_pinned() - pinned_bytes) {
        fs_debug(WIRE, "not registering %" PRId64 " bytes, because of `ulimit -l`", bytes);
        return NULL;
    }
    const ucp_mem_map_params_t parameters = {.field_mask = UCP_MEM_MAP_PARAM_FIELD_ADDRESS |
                                                           UCP_MEM_MAP_PARAM_FIELD_LENGTH |
                                                           UCP_MEM_MAP_PARAM_FIELD_PROT,
                                             .address = memory,
                                             .length = bytes,
                                             .prot = access};
    ucp_mem_h handle;
    fs_ucx_intercept_log(true);
    const ucs_status_t status = ucx.ucp_mem_map(fs_ucx_worker.context, &parameters, &handle);
    fs_ucx_intercept_log(false);
    fs_debug(WIRE, "registering %" PRId64 " bytes at %p: %s", bytes, memory,
             ucx.ucs_status_string(status));
    if (status != UCS_OK)
        return NULL;
    pinned_bytes += bytes;
    return handle;
}

static void unpin(struct fs_pinned *pinned) { unmap(pinned->handle, pinned->bytes); }

static bool pin(void *memory, int64_t bytes, struct fs_pinned *pinned)
{
    pinned->bytes = bytes;
    if (!(pinned->handle = map(memory, bytes, LOCAL_ACCESS | REMOTE_ACCESS)))
        return false;
    if (pack_key(pinned))
        return true;
    unpin(pinned);
    return false;
}

static ucp_ep_h endpoint_of(int peer) { return fs_ucx_connection(peer)->endpoint; }

static void *unpack_key(int peer, const char *packed, int bytes)
{
    char whole[FS_LARGEST_PACKED_KEY] = {0}; /* UCX is not told where it ends */
    ucp_rkey_h key;
    memcpy(whole, packed, bytes);
    return ucx.ucp_ep_rkey_unpack(endpoint_of(peer), whole, &key) == UCS_OK ? key : NULL;
}

static void free_key(void *key) { ucx.ucp_rkey_destroy(key); }

static void on_ended(void *request, ucs_status_t status, void *argument)
{
    struct fs_rdma_pending *pending = argument;
    ucx.ucp_request_free(request);
    if (status != UCS_OK)
        fs_ucx_connection_failed(pending->peer, status);
    pending->count--;
}

static ucp_request_param_t counted_in(struct fs_rdma_pending *pending)
{
    return (ucp_request_param_t){.op_attr_mask =
                                     UCP_OP_ATTR_FIELD_CALLBACK | UCP_OP_ATTR_FIELD_USER_DATA,
                                 .cb.send = on_ended,
                                 .user_data = pending};
}

static void track(struct fs_rdma_pending *pending, void *request)
{
    if (UCS_PTR_IS_ERR(request))
        fs_ucx_connection_failed(pending->peer, UCS_PTR_STATUS(request));
    pending->count += UCS_PTR_IS_PTR(request);
}

/* One of UCX's puts or gets. */
struct row {
    bool is_put;
    char *local;
    int64_t bytes, address;
    void *key;
};

static void *start_row(int peer, struct row row, ucp_request_param_t parameters)
{
    ucp_ep_h endpoint = endpoint_of(peer);
    return row.is_put
               ? ucx.ucp_put_nbx(endpoint, row.local, row.bytes, row.address, row.key, &parameters)
               : ucx.ucp_get_nbx(endpoint, row.local, row.bytes, row.address, row.key, &parameters);
}

/* The caller's memory, while it is registered for one row. */
struct in_place {
    struct fs_rdma_pending *pending;
    ucp_mem_h handle;
    int64_t bytes;
};

static void release(struct in_place *memory)
{
    unmap(memory->handle, memory->bytes);
    free(memory);
}

static void on_ended_in_place(void *request, ucs_status_t status, void *memory)
{
    on_ended(request, status, ((struct in_place *)memory)->pending);
    release(memory);
}

/* False if the caller's memory cannot be registered. */
static bool start_in_place(struct fs_rdma_pending *pending, struct row row)
{
    ucp_mem_h handle =
        map(row.local, row.bytes, row.is_put ? UCP_MEM_MAP_PROT_LOCAL_READ : LOCAL_ACCESS);
    if (!handle)
        return false;
    struct in_place *memory = fs_realloc(NULL, 1, sizeof *memory);
    *memory = (struct in_place){pending, handle, row.bytes};
    void *request = start_row(pending->peer, row,
                              (ucp_request_param_t){.op_attr_mask = UCP_OP_ATTR_FIELD_CALLBACK |
                                                                    UCP_OP_ATTR_FIELD_USER_DATA |
                                                                    UCP_OP_ATTR_FIELD_MEMH,
                                                    .cb.send = on_ended_in_place,
                                                    .user_data = memory,
                                                    .memh = handle});
    track(pending, request);
    if (!UCS_PTR_IS_PTR(request))
        release(memory);
    return true;
}

static struct row first_part(struct row row, int64_t most)
{
    row.bytes = fs_min(row.bytes, most);
    return row;
}

/* What cannot be registered goes in parts that are short enough for UCX to copy. */
static void issue(struct fs_rdma_pending *pending, struct row rest)
{
    bool can_register = true;
    while (fs_ucx_worker.moves_in_place && rest.bytes >= FS_UCX_IN_PLACE_BYTES) {
        struct row part = first_part(rest, MOST_IN_PLACE);
        can_register = can_register && start_in_place(pending, part);
        if (!can_register) {
            part = first_part(rest, FS_UCX_IN_PLACE_BYTES / 2);
            track(pending, start_row(pending->peer, part, counted_in(pending)));
        }
        rest.local += part.bytes;
        rest.address += part.bytes;
        rest.bytes -= part.bytes;
    }
    if (rest.bytes > 0)
        track(pending, start_row(pending->peer, rest, counted_in(pending)));
}

static void put(struct fs_rdma_pending *pending, void *local, int64_t bytes, int64_t address,
                void *key)
{
    issue(pending, (struct row){true, local, bytes, address, key});
}

static void get(struct fs_rdma_pending *pending, void *local, int64_t bytes, int64_t address,
                void *key)
{
    issue(pending, (struct row){false, local, bytes, address, key});
}

static void flush(struct fs_rdma_pending *pending)
{
    const ucp_request_param_t parameters = counted_in(pending);
    track(pending, ucx.ucp_ep_flush_nbx(endpoint_of(pending->peer), &parameters));
}

static struct fs_rdma_ops operations = {.pin = pin,
                                        .unpin = unpin,
                                        .unpack_key = unpack_key,
                                        .free_key = free_key,
                                        .put = put,
                                        .get = get,
                                        .flush = flush};

static double seconds_for(ucp_ep_h endpoint, size_t bytes)
{
    const ucp_ep_evaluate_perf_param_t parameters = {UCP_EP_PERF_PARAM_FIELD_MESSAGE_SIZE, bytes};
    ucp_ep_evaluate_perf_attr_t estimate = {UCP_EP_PERF_ATTR_FIELD_ESTIMATED_TIME, 0};
    ucx.ucp_ep_evaluate_perf(endpoint, &parameters, &estimate);
    return estimate.estimated_time;
}

/* Posting an operation is taken to cost a quarter of the link's latency. A row pays for that once
 * the link takes as long to carry it. */
static int estimate_threshold(int peer)
{
    ucp_ep_h endpoint = endpoint_of(peer);
    const double latency = seconds_for(endpoint, 0);
    const double for_a_byte = (seconds_for(endpoint, MOST_THRESHOLD) - latency) / MOST_THRESHOLD;
    const double bytes = for_a_byte > 0 ? latency / 4 / for_a_byte : MOST_THRESHOLD;
    return (int)fs_clamp((int64_t)bytes, LEAST_THRESHOLD, MOST_THRESHOLD);
}

void fs_ucx_rma_set_up(void)
{
    operations.threshold = fs_settings.rdma_threshold == FS_AUTO ? 0 : fs_settings.rdma_threshold;
    why_none =
        fs_settings.rdma_threshold ? "the wire has no adapter" : "FARSIDE_RDMA_THRESHOLD says so";
    is_carried = false;
}

void fs_ucx_rma_try(struct fs_probe probe)
{
    fs_ucx_rma_set_up();
    if (!fs_all(fs_job.comm, fs_ucx_worker.adapters && fs_ucx_worker.has_rma))
        return;
    const enum fs_rdma_verdict verdict = fs_wire_probe_rdma(&operations, probe);
    if (verdict == FS_RDMA_STUCK)
        fs_ucx_fail("a put and a get over %s do not end within %d s; FARSIDE_RDMA_THRESHOLD=0 does "
                    "without them",
                    fs_ucx_worker.transports, FS_PROBE_SECONDS);
    is_carried = verdict == FS_RDMA_CARRIED;
    why_none = verdict == FS_RDMA_EMULATED
                   ? "a trial put and get needed the target's help, as on UCX's UD transport"
                   : "memory cannot be registered; check `ulimit -l`";
    if (!is_carried || fs_settings.rdma_threshold != FS_AUTO)
        return;
    operations.threshold = probe.answered ? estimate_threshold(probe.peer) : 0;
    PMPI_Allreduce(MPI_IN_PLACE, &operations.threshold, 1, MPI_INT64_T, MPI_MAX, fs_job.comm);
}

const struct fs_rdma_ops *fs_ucx_rma(void) { return operations.threshold ? &operations : NULL; }

void fs_ucx_rma_describe(char *text, size_t capacity)
{
    if (!operations.threshold) {
        snprintf(text, capacity, "none (%s)", why_none);
        return;
    }
    char limit[128] = "";
    if (most_pinned() != INT64_MAX)
        snprintf(limit, sizeof limit,
                 "; `ulimit -l` allows %" PRId64 " KiB of windows, and batches serve the rest",
                 most_pinned() >> 10);
    snprintf(text, capacity, "%s, for contiguous puts and gets and for rows of %" PRId64 " bytes%s",
             is_carried ? "by the adapter" : "emulated by UCX", operations.threshold, limit);
}
