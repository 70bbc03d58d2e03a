/* What an allocation costs, and what live allocations cost everything else. */
#include "benchmarks/core/data.h"
#include "benchmarks/core/report.h"
#include "benchmarks/programs/catalog.h"

#include <armci.h>
#include <stdlib.h>

enum { LIVE_BYTES = 4096 };

typedef struct {
    size_t bytes;
    double round;
} Cycle;

static void allocate_and_free(void *state) { ARMCI_Free(job_share(((Cycle *)state)->bytes).mine); }

/* Includes what a library leaves until first use, such as page faults. */
static void allocate_use_and_free(void *state)
{
    Cycle *cycle = state;
    Block block = job_share(cycle->bytes);
    size_t last = cycle->bytes / sizeof(double) - 1;
    cycle->round++;
    if (job.rank == 0)
        ARMCI_Put(&cycle->round, (double *)block.remote + last, sizeof(double), job.target);
    ARMCI_Barrier();
    if (job.rank == job.target)
        data_expect("the last element", ((double *)block.mine)[last], cycle->round);
    ARMCI_Free(block.mine);
}

enum { UNUSED, USED };

static Summary time_cycle(void *row, int use)
{
    return measure_together(&(Operation){
        .call = use == USED ? allocate_use_and_free : allocate_and_free, .state = row});
}

static void run_cycles(void)
{
    for (const Value *size = option_values(OPTION_SIZES); size->dimensions; size++)
        report_row(&(Cycle){.bytes = size->number}, size->number, "%s", size->label);
}

typedef struct {
    Block *blocks;
    size_t live;
    double **route; /* the target's blocks, in the order that puts visit them */
    size_t stops, next;
    double sent; /* each put carries the next whole number */
} Crowd;

static void put(void *state)
{
    Crowd *crowd = state;
    crowd->sent++;
    ARMCI_Put(&crowd->sent, crowd->route[crowd->next], sizeof(double), job.target);
    if (++crowd->next == crowd->stops)
        crowd->next = 0;
}

static void fence(void *state)
{
    (void)state;
    ARMCI_Fence(job.target);
}

static void put_and_fence(void *state)
{
    put(state);
    ARMCI_Fence(job.target);
}

static void put_and_fence_all(void *state)
{
    put(state);
    ARMCI_AllFence();
}

/* Bits of a column's variant. */
enum { HOPPING = 1, FENCE = 2, ALL_FENCE = 4 };

static Summary time_puts(void *row, int how)
{
    Crowd *crowd = row;
    crowd->stops = how & HOPPING ? crowd->live : 1;
    crowd->next = 0;
    crowd->sent = 0;
    for (size_t i = 0; i < crowd->live; i++) {
        crowd->route[i] = crowd->blocks[i].remote;
        *(double *)crowd->blocks[i].mine = 0;
    }
    void (*call)(void *) = how & ALL_FENCE ? put_and_fence_all : how & FENCE ? put_and_fence : put;
    Operation operation = {.call = call, .state = crowd, .settle = fence};
    Summary summary = measure_alone(&operation);

    size_t calls = operation.calls;
    for (size_t i = 0; job.rank == job.target && i < crowd->live; i++) {
        size_t last = i < crowd->stops && i < calls ? calls - (calls - 1 - i) % crowd->stops : 0;
        data_expect("an allocation's word", *(double *)crowd->blocks[i].mine, (double)last);
    }
    return summary;
}

static Summary time_one_more(void *row, int unused)
{
    (void)row, (void)unused;
    return time_cycle(&(Cycle){.bytes = LIVE_BYTES}, UNUSED);
}

/* Keeps the blocks shuffled, so that neither the one that is hit nor the route among them follows
 * the order of allocation. The seed is the same on every rank. */
static void resize(Crowd *crowd, size_t live)
{
    static unsigned short seed[3];
    for (; crowd->live < live; crowd->live++) {
        status_progress("allocation", crowd->live + 1, live);
        size_t place = nrand48(seed) % (crowd->live + 1);
        if (place != crowd->live)
            crowd->blocks[crowd->live] = crowd->blocks[place];
        crowd->blocks[place] = job_share(LIVE_BYTES);
    }
    while (crowd->live > live)
        ARMCI_Free(crowd->blocks[--crowd->live].mine);
}

static void run_crowds(void)
{
    size_t most = option_largest(OPTION_LIVE);
    Crowd crowd = {.blocks = job_allocate(most * sizeof *crowd.blocks),
                   .route = job_allocate(most * sizeof *crowd.route)};
    for (const Value *live = option_values(OPTION_LIVE); live->dimensions; live++) {
        resize(&crowd, live->number);
        report_row(&crowd, sizeof(double), "%s", live->label);
    }
    resize(&crowd, 0);
    free(crowd.blocks);
    free(crowd.route);
}

const Benchmark allocation = {
    .name = "allocation",
    .title = "ARMCI_Malloc and ARMCI_Free, bare and with a put and a barrier between",
    .row_heading = "bytes",
    .columns = {TIME_COLUMN("bare", time_cycle, UNUSED), TIME_COLUMN("used", time_cycle, USED)},
    .run = run_cycles,
    .defaults = {[OPTION_SIZES] = "64,4K,1M,16M", BATCH_DEFAULTS},
};

const Benchmark live_allocations = {
    .name = "live-allocations",
    .title = "an 8-byte put and its fence, to one of many allocations or hopping among all",
    .row_heading = "allocations",
    .columns = {TIME_COLUMN("put", time_puts, 0), TIME_COLUMN("put-hop", time_puts, HOPPING),
                TIME_COLUMN("fence", time_puts, FENCE),
                TIME_COLUMN("fence-hop", time_puts, FENCE | HOPPING),
                TIME_COLUMN("all-fence", time_puts, ALL_FENCE),
                TIME_COLUMN("one-more", time_one_more, 0)},
    .run = run_crowds,
    .defaults = {[OPTION_LIVE] = "1,10,100,1000,5000", BATCH_DEFAULTS},
};
