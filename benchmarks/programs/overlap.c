/* How much of a non-blocking transfer hides behind the origin's own computing. */
#include "benchmarks/programs/catalog.h"
#include "benchmarks/programs/transfer.h"

enum { TRIAL_STEPS = 10000 };
enum { TRANSFER_ALONE, COMPUTE_ALONE, BOTH, PARTS };

typedef struct {
    Transfer transfer; /* first, since the calls are given its address */
    Direction direction;
    long steps;
    double seconds_per_step;
    Summary times[PARTS];
} Overlap;

/* A fixed amount of work rather than of time, so that cycles which a progress thread takes from
 * this core count against the library. */
static void compute(void *state)
{
    const Overlap *overlap = state;
    volatile double x = 1;
    for (long i = 0; i < overlap->steps; i++)
        x = x * 0.5 + 1;
}

static void compute_during_transfer(void *state)
{
    Overlap *overlap = state;
    Transfer *t = &overlap->transfer;
    armci_hdl_t handle;
    ARMCI_INIT_HANDLE(&handle);
    if (overlap->direction == GET)
        ARMCI_NbGet(t->from, t->to, t->count[0], job.target, &handle);
    else
        ARMCI_NbPut(t->from, t->to, t->count[0], job.target, &handle);
    compute(overlap);
    ARMCI_Wait(&handle);
}

static Summary time_compute(Overlap *overlap)
{
    return measure_alone(&(Operation){.call = compute, .state = overlap});
}

/* Relies on the columns' order: the transfer's time sets the amount of work. */
static Summary time_part(void *row, int part)
{
    Overlap *overlap = row;
    double seconds = part == TRANSFER_ALONE ? 0 : overlap->times[TRANSFER_ALONE].median;
    overlap->steps = job.rank == 0 ? (long)(seconds / overlap->seconds_per_step) : 0;
    overlap->times[part] =
        part == COMPUTE_ALONE
            ? time_compute(overlap)
            : transfer_time(&overlap->transfer, overlap->direction, compute_during_transfer);
    return overlap->times[part];
}

static Summary hidden(void *row, int unused)
{
    (void)unused;
    const Summary *times = ((Overlap *)row)->times;
    double transfer = times[TRANSFER_ALONE].median, serial = transfer + times[COMPUTE_ALONE].median;
    Summary saved = {serial - times[BOTH].high, serial - times[BOTH].median,
                     serial - times[BOTH].low};
    return summary_scaled(saved, 100 / transfer);
}

static void run(void)
{
    Overlap overlap = {.steps = TRIAL_STEPS};
    overlap.seconds_per_step = time_compute(&overlap).median / TRIAL_STEPS;
    transfer_open(&overlap.transfer, option_largest(OPTION_SIZES) / sizeof(double));
    for (overlap.direction = PUT; overlap.direction <= GET; overlap.direction++) {
        for (const Value *size = option_values(OPTION_SIZES); size->dimensions; size++) {
            transfer_set_contiguous(&overlap.transfer, size->number);
            report_row(&overlap, size->number, "%s/%s", overlap.direction == GET ? "get" : "put",
                       size->label);
        }
    }
    transfer_close(&overlap.transfer);
}

const Benchmark overlap = {
    .name = "overlap",
    .title = "a non-blocking transfer, equally long computing, and the two at once",
    .row_heading = "call/bytes",
    .columns = {TIME_COLUMN("transfer", time_part, TRANSFER_ALONE),
                {"compute", MICROSECONDS, DETAIL, time_part, COMPUTE_ALONE},
                TIME_COLUMN("both", time_part, BOTH),
                {"hidden", PERCENT, DETAIL, hidden, 0}},
    .run = run,
    .defaults = {[OPTION_SIZES] = "4K,64K,1M", BATCH_DEFAULTS},
};
