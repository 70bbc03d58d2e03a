/* Contiguous transfers: latency and bandwidth. */
#include "benchmarks/programs/catalog.h"
#include "benchmarks/programs/transfer.h"

static void put(void *state)
{
    Transfer *t = state;
    ARMCI_Put(t->from, t->to, t->count[0], job.target);
}

static void get(void *state)
{
    Transfer *t = state;
    ARMCI_Get(t->from, t->to, t->count[0], job.target);
}

static void accumulate(void *state)
{
    Transfer *t = state;
    ARMCI_Acc(ARMCI_ACC_DBL, &t->scale, t->from, t->to, t->count[0], job.target);
}

static Summary complete(void *row, int direction)
{
    static void (*const calls[])(void *) = {[PUT] = put, [GET] = get, [ACC] = accumulate};
    return transfer_time(row, direction, calls[direction]);
}

static void run(void)
{
    Transfer transfer;
    transfer_open(&transfer, option_largest(OPTION_SIZES) / sizeof(double));
    for (const Value *size = option_values(OPTION_SIZES); size->dimensions; size++) {
        transfer_set_contiguous(&transfer, size->number);
        report_row(&transfer, transfer.bytes, "%s", size->label);
    }
    transfer_close(&transfer);
}

const Benchmark latency = {
    .name = "latency",
    .title = "contiguous put, get and accumulate, to remote completion",
    .row_heading = "bytes",
    .columns = {DIRECTION_COLUMNS(MICROSECONDS, complete)},
    .run = run,
    .defaults = {[OPTION_SIZES] = "8,64,512,4K,32K,256K", BATCH_DEFAULTS},
};

const Benchmark bandwidth = {
    .name = "bandwidth",
    .title = "the rate of large contiguous transfers, each to remote completion",
    .row_heading = "bytes",
    .columns = {DIRECTION_COLUMNS(GIGABYTES_PER_SECOND, complete)},
    .run = run,
    .defaults = {[OPTION_SIZES] = "64K,256K,1M,4M,16M", BATCH_DEFAULTS},
};
