/* Strided put, get and accumulate of a patch in the corner of an array. */
#include "benchmarks/programs/catalog.h"
#include "benchmarks/programs/transfer.h"

#include "benchmarks/core/data.h"

#include <string.h>

static void put(void *state)
{
    Transfer *t = state;
    ARMCI_PutS(t->from, t->stride, t->to, t->stride, t->count, t->levels, job.target);
}

static void get(void *state)
{
    Transfer *t = state;
    ARMCI_GetS(t->from, t->stride, t->to, t->stride, t->count, t->levels, job.target);
}

static void accumulate(void *state)
{
    Transfer *t = state;
    ARMCI_AccS(ARMCI_ACC_DBL, &t->scale, t->from, t->stride, t->to, t->stride, t->count, t->levels,
               job.target);
}

/* How Global Arrays makes a blocking get. */
static void get_and_wait(void *state)
{
    Transfer *t = state;
    armci_hdl_t handle;
    ARMCI_INIT_HANDLE(&handle);
    ARMCI_NbGetS(t->from, t->stride, t->to, t->stride, t->count, t->levels, job.target, &handle);
    ARMCI_Wait(&handle);
}

static void (*const calls[DIRECTIONS])(void *) = {[PUT] = put, [GET] = get, [ACC] = accumulate};

static Summary local(void *row, int direction)
{
    return transfer_time_local(row, direction, calls[direction]);
}

static Summary complete(void *row, int direction)
{
    return transfer_time(row, direction, calls[direction]);
}

static Summary waited(void *row, int direction)
{
    return transfer_time(row, direction, get_and_wait);
}

/* A put whose destination the target has just read, and so holds in its own cache. */
typedef struct {
    Transfer *transfer;
    double put_seconds;
    double round; /* travels in the first element, so that stale data cannot pass */
    double sum;   /* of the other elements */
} Handover;

static double sum_patch(const Transfer *t, const double *array)
{
    double sum = 0;
    for (size_t plane = 0; plane < (size_t)t->count[2]; plane++) {
        for (size_t row = 0; row < (size_t)t->count[1]; row++) {
            const double *at = array + (plane * t->stride[1] + row * t->stride[0]) / sizeof *at;
            for (size_t column = 0; column < t->count[0] / sizeof *at; column++)
                sum += at[column];
        }
    }
    return sum;
}

static void hand_over(void *state)
{
    Handover *handover = state;
    Transfer *t = handover->transfer;
    handover->round++;
    if (job.rank == 0) {
        t->from[0] = handover->round;
        double start = clock_now();
        put(t);
        ARMCI_Fence(job.target);
        handover->put_seconds += clock_now() - start;
    }
    armci_msg_barrier();
    if (job.rank == job.target)
        data_expect("the patch's sum", sum_patch(t, t->block.mine),
                    handover->sum + handover->round);
    armci_msg_barrier();
}

enum { PUT_ALONE, WHOLE_CYCLE };

static Summary read_between(void *row, int part)
{
    Transfer *t = row;
    transfer_prepare(t, PUT);
    t->from = memcpy(t->result, t->source, t->span * sizeof *t->source);
    Handover handover = {.transfer = t, .sum = sum_patch(t, t->source) - t->source[0]};
    return measure_together(
        &(Operation){.call = hand_over,
                     .state = &handover,
                     .stopwatch = part == PUT_ALONE ? &handover.put_seconds : NULL});
}

static void check_shapes(void)
{
    const Value *array = option_values(OPTION_ARRAY);
    for (const Value *shape = option_values(OPTION_SHAPES); shape->dimensions; shape++)
        for (int i = 0; i < MOST_DIMENSIONS; i++)
            if (shape->extent[i] > array->extent[i])
                job_refuse("--shapes: %s does not fit in --array %s", shape->label, array->label);
}

static void run(void)
{
    const Value *array = option_values(OPTION_ARRAY);
    Transfer transfer;
    transfer_open(&transfer, array->number);
    for (const Value *shape = option_values(OPTION_SHAPES); shape->dimensions; shape++) {
        transfer_set_patch(&transfer, shape, array);
        report_row(&transfer, transfer.bytes, "%s", shape->label);
    }
    transfer_close(&transfer);
}

static const char PATCHES_2D[] = "1x1,2x2,4x4,8x8,16x16,32x32,64x64,128x128,256x256,512x512,"
                                 "1024x1024,1x1024,1024x1,1024x16";
static const char PATCHES_3D[] = "2x2x2,4x4x4,8x8x8,16x16x16,32x32x32,64x64x64,64x64x1,64x1x64";

#define SHAPES_2D [OPTION_ARRAY] = "1024x1024", [OPTION_SHAPES] = PATCHES_2D
#define SHAPES_3D [OPTION_ARRAY] = "100x100x100", [OPTION_SHAPES] = PATCHES_3D

#define STRIDED(NAME, TITLE, SHAPES, ...)                                                    \
    {                                                                                        \
        .name = NAME, .title = TITLE, .row_heading = "doubles",                              \
        .columns = {__VA_ARGS__, MEMCPY_COLUMN(MICROSECONDS), MESSAGE_COLUMN(MICROSECONDS)}, \
        .check = check_shapes, .run = run, .defaults = {SHAPES, BATCH_DEFAULTS},             \
    }
#define COMPLETIONS(direction) \
    TIME_COLUMN("local", local, direction), TIME_COLUMN("remote", complete, direction)
#define GETS TIME_COLUMN("blocking", complete, GET), TIME_COLUMN("nb+wait", waited, GET)

const Benchmark strided_put =
    STRIDED("strided-put", "ARMCI_PutS of 2-D patches, to local and to remote completion",
            SHAPES_2D, COMPLETIONS(PUT));
const Benchmark strided_get = STRIDED("strided-get", "ARMCI_GetS of 2-D patches", SHAPES_2D, GETS);
const Benchmark strided_acc =
    STRIDED("strided-acc", "ARMCI_AccS of 2-D patches, to local and to remote completion",
            SHAPES_2D, COMPLETIONS(ACC));
const Benchmark strided_put_3d =
    STRIDED("strided-put-3d", "ARMCI_PutS of 3-D patches", SHAPES_3D, COMPLETIONS(PUT));
const Benchmark strided_get_3d =
    STRIDED("strided-get-3d", "ARMCI_GetS of 3-D patches", SHAPES_3D, GETS);
const Benchmark strided_acc_3d =
    STRIDED("strided-acc-3d", "ARMCI_AccS of 3-D patches", SHAPES_3D, COMPLETIONS(ACC));
const Benchmark target_reads = STRIDED(
    "target-reads", "ARMCI_PutS and a fence, when the target reads the patch between puts",
    SHAPES_2D, TIME_COLUMN("unread", complete, PUT), TIME_COLUMN("read", read_between, PUT_ALONE),
    TIME_COLUMN("cycle", read_between, WHOLE_CYCLE));
