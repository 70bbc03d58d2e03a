/* Times one transfer of any shape, checks its data, and times its floor. */
#include "benchmarks/programs/transfer.h"

#include "benchmarks/core/data.h"

#include <mpi.h>
#include <stdlib.h>
#include <string.h>

void transfer_open(Transfer *transfer, size_t capacity)
{
    size_t bytes = capacity * sizeof(double);
    *transfer = (Transfer){.source = job_allocate(bytes),
                           .result = job_allocate(bytes),
                           .reference = job_allocate(bytes),
                           .block = job_share(bytes),
                           .scale = TRANSFER_SCALE};
    data_fill(transfer->source, capacity);
}

static void drop_segments(Transfer *transfer)
{
    free(transfer->offsets);
    free(transfer->vector.src_ptr_array);
    free(transfer->vector.dst_ptr_array);
    transfer->offsets = NULL;
    transfer->segments = 0;
    transfer->vector = (armci_giov_t){0};
}

void transfer_close(Transfer *transfer)
{
    job_barrier();
    ARMCI_Free(transfer->block.mine);
    drop_segments(transfer);
    free(transfer->source);
    free(transfer->result);
    free(transfer->reference);
}

void transfer_set_contiguous(Transfer *transfer, size_t bytes)
{
    drop_segments(transfer);
    transfer->bytes = bytes;
    transfer->span = bytes / sizeof(double);
    transfer->levels = 0;
    transfer->count[0] = (int)bytes;
    transfer->count[1] = transfer->count[2] = 1;
}

void transfer_set_patch(Transfer *transfer, const Value *shape, const Value *array)
{
    transfer_set_contiguous(transfer, shape->extent[COLUMNS] * sizeof(double));
    transfer->bytes = shape->number * sizeof(double);
    transfer->span = array->number;
    transfer->levels = shape->dimensions - 1;
    transfer->count[1] = shape->extent[ROWS];
    transfer->count[2] = shape->extent[PLANES];
    transfer->stride[0] = array->extent[COLUMNS] * (int)sizeof(double);
    transfer->stride[1] = array->extent[ROWS] * transfer->stride[0];
}

void transfer_set_segments(Transfer *transfer, int segments, size_t bytes)
{
    transfer_set_contiguous(transfer, bytes);
    size_t pitch = 2 * transfer->span;
    transfer->bytes *= segments;
    transfer->span = pitch * segments;
    transfer->segments = segments;
    transfer->offsets = job_allocate(segments * sizeof *transfer->offsets);
    transfer->vector = (armci_giov_t){.src_ptr_array = job_allocate(segments * sizeof(void *)),
                                      .dst_ptr_array = job_allocate(segments * sizeof(void *)),
                                      .bytes = (int)bytes,
                                      .ptr_array_len = segments};
    unsigned short seed[3] = {0}; /* the same order on every rank and in every run */
    for (int i = 0; i < segments; i++) {
        long other = nrand48(seed) % (i + 1);
        if (other != i)
            transfer->offsets[i] = transfer->offsets[other];
        transfer->offsets[other] = i * pitch;
    }
}

static void copy_segments(void *state)
{
    const Transfer *transfer = state;
    double *to = transfer->reference;
    const double *from = transfer->source;
    const size_t *offsets = transfer->offsets;
    size_t bytes = transfer->count[0], segments = transfer->segments;
    for (size_t i = 0; i < segments; i++)
        memcpy(to + offsets[i], from + offsets[i], bytes);
}

static void copy_rows(const Transfer *transfer, size_t start)
{
    char *to = (char *)transfer->reference + start;
    const char *from = (const char *)transfer->source + start;
    size_t bytes = transfer->count[0], rows = transfer->count[1], pitch = transfer->stride[0];
    for (size_t row = 0; row < rows; row++)
        memcpy(to + row * pitch, from + row * pitch, bytes);
}

static void copy_one_plane(void *state) { copy_rows(state, 0); }

static void copy_planes(void *state)
{
    const Transfer *transfer = state;
    for (size_t plane = 0; plane < (size_t)transfer->count[2]; plane++)
        copy_rows(transfer, plane * transfer->stride[1]);
}

/* Copies from `source` to `reference`. The choice is made here to keep it out of the floor. */
static Operation plain_copy(Transfer *transfer)
{
    void (*copy_patch)(void *) = transfer->count[2] > 1 ? copy_planes : copy_one_plane;
    return (Operation){.call = transfer->offsets ? copy_segments : copy_patch, .state = transfer};
}

void transfer_prepare(Transfer *transfer, Direction direction)
{
    if (job.rank == job.target && direction == GET)
        data_fill(transfer->block.mine, transfer->span);
    else if (job.rank == job.target)
        data_clear(transfer->block.mine, transfer->span);
    else if (job.rank == 0 && direction == GET)
        data_clear(transfer->result, transfer->span);

    transfer->from = direction == GET ? transfer->block.remote : transfer->source;
    transfer->to = direction == GET ? transfer->result : transfer->block.remote;
    for (int i = 0; i < transfer->segments; i++) {
        transfer->vector.src_ptr_array[i] = transfer->from + transfer->offsets[i];
        transfer->vector.dst_ptr_array[i] = transfer->to + transfer->offsets[i];
    }
    job_barrier();
}

/* The receiving rank reads its own memory, so the check does not lean on the library. */
void transfer_verify(Transfer *transfer, Direction direction, long calls)
{
    job_barrier();
    if (job.rank != (direction == GET ? 0 : job.target))
        return;
    data_clear(transfer->reference, transfer->span);
    plain_copy(transfer).call(transfer);
    data_expect_array(direction == GET ? transfer->result : transfer->block.mine,
                      transfer->reference, direction == ACC ? TRANSFER_SCALE * (double)calls : 1,
                      transfer->span);
}

static Summary time_verified(Operation *operation, Direction direction)
{
    transfer_prepare(operation->state, direction);
    Summary summary = measure_alone(operation);
    transfer_verify(operation->state, direction, operation->calls);
    return summary;
}

static void fence(void *state)
{
    (void)state;
    ARMCI_Fence(job.target);
}

static void issue_and_fence(void *state)
{
    Transfer *transfer = state;
    transfer->issue(transfer);
    ARMCI_Fence(job.target);
}

Summary transfer_time(Transfer *transfer, Direction direction, void (*issue)(void *transfer))
{
    transfer->issue = issue;
    Operation operation = {.call = direction == GET ? issue : issue_and_fence, .state = transfer};
    return time_verified(&operation, direction);
}

Summary transfer_time_local(Transfer *transfer, Direction direction, void (*issue)(void *transfer))
{
    Operation operation = {.call = issue, .state = transfer, .settle = fence};
    return time_verified(&operation, direction);
}

Summary transfer_memcpy_floor(void *transfer, int unused)
{
    (void)unused;
    Operation copy = plain_copy(transfer);
    return measure_alone(&copy);
}

static void exchange_message(void *state)
{
    const Transfer *transfer = state;
    int bytes = (int)transfer->bytes;
    if (job.rank == 0) {
        MPI_Send(transfer->source, bytes, MPI_BYTE, job.target, 0, MPI_COMM_WORLD);
        MPI_Recv(NULL, 0, MPI_BYTE, job.target, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    } else if (job.rank == job.target) {
        MPI_Recv(transfer->reference, bytes, MPI_BYTE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        MPI_Send(NULL, 0, MPI_BYTE, 0, 0, MPI_COMM_WORLD);
    }
}

Summary transfer_message_floor(void *transfer, int unused)
{
    (void)unused;
    return measure_together(&(Operation){.call = exchange_message, .state = transfer});
}
