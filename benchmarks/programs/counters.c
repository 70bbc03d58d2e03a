/* Operations on one word of the target: under contention, and while the target computes. */
#include "benchmarks/core/data.h"
#include "benchmarks/core/report.h"
#include "benchmarks/programs/catalog.h"

#include <armci.h>
#include <mpi.h>

static const double PAUSE_SECONDS = 0.002;

typedef struct {
    long whole;
    double real;
} Cell;

typedef struct {
    const char *name;
    void (*call)(void *counter);
    /* Whether a call adds 1 to the cell, or only moves or reads what is there. */
    bool adds;
} Kind;

/* Every kind conserves the sum of the cell and all tokens, apart from what it adds. */
typedef struct {
    const Kind *kind;
    Block block;
    Cell *cell; /* the target's */
    long token;
    long calls;
    double pause;
} Counter;

enum { FIRST_VALUE = 7 };

static void fetch_and_add(void *state)
{
    long old;
    ARMCI_Rmw(ARMCI_FETCH_AND_ADD_LONG, &old, &((Counter *)state)->cell->whole, 1, job.target);
}

static void swap(void *state)
{
    Counter *counter = state;
    ARMCI_Rmw(ARMCI_SWAP_LONG, &counter->token, &counter->cell->whole, 0, job.target);
}

static void accumulate(void *state)
{
    double one = 1;
    ARMCI_Acc(ARMCI_ACC_DBL, &one, &one, &((Counter *)state)->cell->real, sizeof one, job.target);
    ARMCI_Fence(job.target);
}

static long fetch(const Counter *counter)
{
    long value;
    ARMCI_Get(&counter->cell->whole, &value, sizeof value, job.target);
    return value;
}

static void get(void *state) { data_expect("the word", (double)fetch(state), FIRST_VALUE); }

static void add_under_mutex(void *state)
{
    Counter *counter = state;
    ARMCI_Lock(0, job.target);
    long value = fetch(counter) + 1;
    ARMCI_Put(&value, &counter->cell->whole, sizeof value, job.target);
    ARMCI_Fence(job.target);
    ARMCI_Unlock(0, job.target);
}

static const Kind kinds[] = {
    {"fetch-and-add", fetch_and_add, true}, {"swap", swap, false},
    {"acc+fence", accumulate, true},        {"get", get, false},
    {"mutex", add_under_mutex, true},
};

static long first_token(int rank) { return FIRST_VALUE + 1 + rank; }

static void reset(Counter *counter)
{
    *(Cell *)counter->block.mine = (Cell){.whole = FIRST_VALUE};
    counter->token = first_token(job.rank);
    counter->calls = 0;
    job_barrier();
}

/* Collective. `calls` is this rank's own count. */
static void verify(const Counter *counter, long calls)
{
    job_barrier();
    long sums[] = {counter->token - first_token(job.rank), counter->kind->adds ? calls : 0};
    MPI_Allreduce(MPI_IN_PLACE, sums, LENGTH(sums), MPI_LONG, MPI_SUM, MPI_COMM_WORLD);
    const Cell *cell = counter->block.mine;
    if (job.rank == job.target)
        data_expect("the total", (double)(cell->whole + sums[0]) + cell->real,
                    (double)(FIRST_VALUE + sums[1]));
}

enum { ALONE, TOGETHER };

static Summary contend(void *row, int who)
{
    Counter *counter = row;
    Operation operation = {.call = counter->kind->call, .state = counter};
    reset(counter);
    Summary summary = who == TOGETHER ? measure_together(&operation) : measure_alone(&operation);
    verify(counter, who == TOGETHER || job.rank == 0 ? operation.calls : 0);
    return summary;
}

/* The mean time of a call. Calls begin well inside the target's spell, so a library that needs
 * the target's help pays for the rest of the spell. */
static double sample_busy(void *state)
{
    Counter *counter = state;
    double spell = 1e-3 * (double)option_number(OPTION_MILLISECONDS), spent = 0;
    long calls = 0;
    job_barrier();
    double start = clock_now();
    if (job.rank == job.target)
        clock_spin_until(start + spell);
    if (job.rank != 0)
        return 0;
    clock_spin_until(start + spell / 8);
    do {
        clock_spin_until(clock_now() + counter->pause);
        double before = clock_now();
        counter->kind->call(counter);
        spent += clock_now() - before;
        calls++;
    } while (clock_now() < start + spell * 3 / 4);
    counter->calls += calls;
    return spent / (double)calls;
}

enum { BACK_TO_BACK, SPACED };

static Summary while_busy(void *row, int pace)
{
    Counter *counter = row;
    counter->pause = pace == SPACED ? PAUSE_SECONDS : 0;
    reset(counter);
    Summary summary = measure_samples(sample_busy, counter);
    verify(counter, counter->calls);
    return summary;
}

static void run(void)
{
    Counter counter = {.block = job_share(sizeof(Cell))};
    counter.cell = counter.block.remote;
    ARMCI_Create_mutexes(1);
    for (counter.kind = kinds; counter.kind < kinds + LENGTH(kinds); counter.kind++)
        report_row(&counter, sizeof(long), "%s", counter.kind->name);
    ARMCI_Destroy_mutexes();
    ARMCI_Free(counter.block.mine);
}

const Benchmark contention = {
    .name = "contention",
    .title = "atomics and a mutex on one word, from rank 0 alone and from all ranks at once",
    .row_heading = "operation",
    .columns = {TIME_COLUMN("alone", contend, ALONE), TIME_COLUMN("all-ranks", contend, TOGETHER)},
    .run = run,
    .defaults = {BATCH_DEFAULTS},
};

const Benchmark busy_target = {
    .name = "busy-target",
    .title = "operations on a target that computes and calls nothing",
    .row_heading = "operation",
    .columns = {TIME_COLUMN("no-pause", while_busy, BACK_TO_BACK),
                TIME_COLUMN("every-2ms", while_busy, SPACED)},
    .run = run,
    .defaults = {[OPTION_MILLISECONDS] = "40", [OPTION_SAMPLES] = "5"},
};
