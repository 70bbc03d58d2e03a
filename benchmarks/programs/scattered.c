/* Many small segments: in one vector call, and in a call each. */
#include "benchmarks/programs/catalog.h"
#include "benchmarks/programs/transfer.h"

/* The message floor sends the whole payload with an int count. */
enum { MOST_PAYLOAD = 1 << 30 };

static void put_vector(void *state) { ARMCI_PutV(&((Transfer *)state)->vector, 1, job.target); }

static void get_vector(void *state) { ARMCI_GetV(&((Transfer *)state)->vector, 1, job.target); }

static void accumulate_vector(void *state)
{
    Transfer *t = state;
    ARMCI_AccV(ARMCI_ACC_DBL, &t->scale, &t->vector, 1, job.target);
}

static Summary in_one_call(void *row, int direction)
{
    static void (*const calls[])(void *) = {
        [PUT] = put_vector, [GET] = get_vector, [ACC] = accumulate_vector};
    return transfer_time(row, direction, calls[direction]);
}

static void put_each(void *state)
{
    const armci_giov_t *v = &((Transfer *)state)->vector;
    for (int i = 0; i < v->ptr_array_len; i++)
        ARMCI_Put(v->src_ptr_array[i], v->dst_ptr_array[i], v->bytes, job.target);
}

static void get_each(void *state)
{
    const armci_giov_t *v = &((Transfer *)state)->vector;
    for (int i = 0; i < v->ptr_array_len; i++)
        ARMCI_NbGet(v->src_ptr_array[i], v->dst_ptr_array[i], v->bytes, job.target, NULL);
    ARMCI_WaitAll();
}

static void accumulate_each(void *state)
{
    Transfer *t = state;
    const armci_giov_t *v = &t->vector;
    for (int i = 0; i < v->ptr_array_len; i++)
        ARMCI_Acc(ARMCI_ACC_DBL, &t->scale, v->src_ptr_array[i], v->dst_ptr_array[i], v->bytes,
                  job.target);
}

static Summary per_segment(Summary whole, const Transfer *transfer)
{
    return summary_scaled(whole, 1.0 / transfer->segments);
}

static Summary in_a_call_each(void *row, int direction)
{
    static void (*const calls[])(void *) = {
        [PUT] = put_each, [GET] = get_each, [ACC] = accumulate_each};
    return per_segment(transfer_time(row, direction, calls[direction]), row);
}

static Summary memcpy_each(void *row, int unused)
{
    return per_segment(transfer_memcpy_floor(row, unused), row);
}

static long largest_payload(Option segments)
{
    return option_largest(segments) * option_largest(OPTION_SIZES);
}

static void check_payload(Option segments)
{
    if (largest_payload(segments) > MOST_PAYLOAD)
        job_refuse("%ld pieces of %ld bytes come to more than 1G", option_largest(segments),
                   option_largest(OPTION_SIZES));
}

static void run(Option segments)
{
    Transfer transfer;
    transfer_open(&transfer, 2 * largest_payload(segments) / sizeof(double));
    for (const Value *count = option_values(segments); count->dimensions; count++) {
        for (const Value *size = option_values(OPTION_SIZES); size->dimensions; size++) {
            transfer_set_segments(&transfer, (int)count->number, size->number);
            report_row(&transfer, transfer.bytes, "%sx%s", count->label, size->label);
        }
    }
    transfer_close(&transfer);
}

static void check_vector(void) { check_payload(OPTION_SEGMENTS); }
static void run_vector(void) { run(OPTION_SEGMENTS); }
static void check_burst(void) { check_payload(OPTION_BURST); }
static void run_burst(void) { run(OPTION_BURST); }

const Benchmark vector = {
    .name = "vector",
    .title = "ARMCI_PutV, GetV and AccV of shuffled segments, to remote completion",
    .row_heading = "segments x bytes",
    .columns = {DIRECTION_COLUMNS(MICROSECONDS, in_one_call)},
    .check = check_vector,
    .run = run_vector,
    .defaults = {[OPTION_SEGMENTS] = "10,1000", [OPTION_SIZES] = "8,64,512", BATCH_DEFAULTS},
};

const Benchmark message_rate = {
    .name = "message-rate",
    .title = "millions of small operations a second, in bursts that end with a fence or wait",
    .row_heading = "burst x bytes",
    .columns = {{"put", MILLIONS_PER_SECOND, RESULT, in_a_call_each, PUT},
                {"nb-get", MILLIONS_PER_SECOND, RESULT, in_a_call_each, GET},
                {"acc", MILLIONS_PER_SECOND, RESULT, in_a_call_each, ACC},
                {"memcpy", MILLIONS_PER_SECOND, FLOOR, memcpy_each, 0}},
    .check = check_burst,
    .run = run_burst,
    .defaults = {[OPTION_BURST] = "1000", [OPTION_SIZES] = "8,64,512", BATCH_DEFAULTS},
};
