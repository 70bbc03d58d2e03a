/* What having the library running costs a rank: time while it is idle, and memory. */
#include "benchmarks/core/data.h"
#include "benchmarks/core/report.h"
#include "benchmarks/programs/catalog.h"
#include "benchmarks/programs/process.h"

#include <armci.h>
#include <mpi.h>
#include <stdlib.h>
#include <time.h>

/* Far above a pass of the computing loop, and below any switch to another thread and back. */
static const double GAP_SECONDS = 1e-6;
/* Lets a progress thread back off after the last message. */
static const double SETTLE_SECONDS = 0.02;

static void **allocate_a_word_for_each_rank(void)
{
    return job_share_all(job.ranks * sizeof(double));
}

/* Brings whatever a library keeps for each peer into being. */
static void put_to_everyone(void **blocks)
{
    double mine = data_element(job.rank);
    for (int peer = 0; peer < job.ranks; peer++)
        ARMCI_Put(&mine, (double *)blocks[peer] + job.rank, sizeof mine, peer);
    ARMCI_Barrier();
    for (int peer = 0; peer < job.ranks; peer++)
        data_expect("a peer's word", ((double *)blocks[job.rank])[peer], data_element(peer));
}

static void finalize(void **blocks)
{
    ARMCI_Free(blocks[job.rank]);
    free(blocks);
    ARMCI_Finalize();
}

static double cpu_seconds(clockid_t clock)
{
    struct timespec used;
    clock_gettime(clock, &used);
    return (double)used.tv_sec + 1e-9 * (double)used.tv_nsec;
}

static double cpu_seconds_of_other_threads(void)
{
    return cpu_seconds(CLOCK_PROCESS_CPUTIME_ID) - cpu_seconds(CLOCK_THREAD_CPUTIME_ID);
}

enum { THREADS, OTHER_THREADS, GAPS, SPELL_FIGURES };
enum { STOPPED, RUNNING, DIFFERENCE, SPELL_ROWS };

typedef struct {
    double figures[SPELL_FIGURES];
} Spell;

/* Collective: every rank computes, and the figures are the means over ranks. Both shares are
 * ratios within the spell, so the speed of the core drops out. */
static Spell compute(void)
{
    job_barrier();
    clock_spin_until(clock_now() + SETTLE_SECONDS);
    double others = cpu_seconds_of_other_threads(), lost = 0;
    double start = clock_now(), now = start;
    double end = start + 1e-3 * (double)option_number(OPTION_MILLISECONDS);
    while (now < end) {
        double before = now;
        now = clock_now();
        lost += now - before > GAP_SECONDS ? now - before : 0;
    }
    others = cpu_seconds_of_other_threads() - others;

    Spell spell = {{[THREADS] = process_threads(),
                    [OTHER_THREADS] = 100 * others / (now - start),
                    [GAPS] = 100 * lost / (now - start)}};
    MPI_Allreduce(MPI_IN_PLACE, spell.figures, SPELL_FIGURES, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    for (int i = 0; i < SPELL_FIGURES; i++)
        spell.figures[i] /= job.ranks;
    return spell;
}

static Summary summarise_spells(void *row, int figure)
{
    size_t count = option_number(OPTION_SAMPLES);
    double *values = job_allocate(count * sizeof *values);
    for (size_t i = 0; i < count; i++)
        values[i] = ((const Spell *)row)[i].figures[figure];
    Summary summary = summary_of(values, count);
    free(values);
    return summary;
}

/* Spells with and without ARMCI alternate, so each pair meets about the same outside noise. */
static void run_idle(void)
{
    static const char *const labels[] = {
        [STOPPED] = "stopped", [RUNNING] = "running", [DIFFERENCE] = "difference"};
    size_t count = option_number(OPTION_SAMPLES);
    Spell *spells[SPELL_ROWS];
    for (int row = 0; row < SPELL_ROWS; row++)
        spells[row] = job_allocate(count * sizeof(Spell));
    for (size_t i = 0; i < count; i++) {
        status_progress("sample", i + 1, count);
        spells[STOPPED][i] = compute();
        ARMCI_Init();
        void **blocks = allocate_a_word_for_each_rank();
        put_to_everyone(blocks);
        spells[RUNNING][i] = compute();
        finalize(blocks);
        for (int f = 0; f < SPELL_FIGURES; f++)
            spells[DIFFERENCE][i].figures[f] =
                spells[RUNNING][i].figures[f] - spells[STOPPED][i].figures[f];
    }
    for (int row = 0; row < SPELL_ROWS; row++) {
        report_row(spells[row], 0, "%s", labels[row]);
        free(spells[row]);
    }
}

enum { RESIDENT, PRIVATE, MAPPINGS, DESCRIPTORS, LIVE_THREADS, HOLDINGS };

typedef struct {
    const char *label;
    double held[HOLDINGS];
} Stage;

static Stage take_stock(const char *label)
{
    return (Stage){label,
                   {[RESIDENT] = process_resident_mebibytes(),
                    [PRIVATE] = process_private_mebibytes(),
                    [MAPPINGS] = process_mappings(),
                    [DESCRIPTORS] = process_descriptors(),
                    [LIVE_THREADS] = process_threads()}};
}

static Summary summarise_ranks(void *row, int holding)
{
    double *values = job_allocate(job.ranks * sizeof *values);
    MPI_Allgather(&((Stage *)row)->held[holding], 1, MPI_DOUBLE, values, 1, MPI_DOUBLE,
                  MPI_COMM_WORLD);
    Summary summary = summary_of(values, job.ranks);
    free(values);
    return summary;
}

/* Reports only at the end, since gathering the figures makes connections of its own. */
static void run_footprint(void)
{
    Stage stages[4];
    stages[0] = take_stock("mpi");
    ARMCI_Init();
    void **blocks = allocate_a_word_for_each_rank();
    stages[1] = take_stock("allocated");
    put_to_everyone(blocks);
    stages[2] = take_stock("all-to-all");
    finalize(blocks);
    stages[3].label = "largest";
    MPI_Allreduce(stages[2].held, stages[3].held, HOLDINGS, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    for (size_t i = 0; i < LENGTH(stages); i++)
        report_row(&stages[i], 0, "%s", stages[i].label);
}

const Benchmark idle = {
    .name = "idle",
    .title = "the share of a computing rank's time that an idle progress thread takes",
    .row_heading = "ARMCI",
    .columns = {{"threads", ITEMS, DETAIL, summarise_spells, THREADS},
                {"their-cpu", PERCENT, DETAIL, summarise_spells, OTHER_THREADS},
                {"gaps", PERCENT, DETAIL, summarise_spells, GAPS}},
    .run = run_idle,
    .without_armci = true,
    .defaults = {[OPTION_MILLISECONDS] = "100", [OPTION_SAMPLES] = "15"},
};

const Benchmark footprint = {
    .name = "footprint",
    .title = "memory, mappings, descriptors and threads of each rank, as a job starts up",
    .row_heading = "stage",
    .columns = {{"resident", MEBIBYTES, DETAIL, summarise_ranks, RESIDENT},
                {"private", MEBIBYTES, DETAIL, summarise_ranks, PRIVATE},
                {"mappings", ITEMS, DETAIL, summarise_ranks, MAPPINGS},
                {"files", ITEMS, DETAIL, summarise_ranks, DESCRIPTORS},
                {"threads", ITEMS, DETAIL, summarise_ranks, LIVE_THREADS}},
    .run = run_footprint,
    .without_armci = true,
};
