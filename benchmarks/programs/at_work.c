/* Requests that come now and then, to ranks that are busy with something else, as in an
 * application. A sample is the mean over one spell, because an application pays for the tail. */
#include "benchmarks/core/data.h"
#include "benchmarks/core/report.h"
#include "benchmarks/programs/catalog.h"

#include <armci.h>
#include <mpi.h>
#include <stdlib.h>

enum { SIDE = 64, PATCH = 8 };

typedef struct {
    double source[SIDE * SIDE], sums[SIDE * SIDE];
    long tickets;
} Share;

typedef struct {
    const char *name;
    double pause; /* the mean time between two requests, in seconds */
    double (*sample)(void *the_case);
} Case;

static Share **shares;
static long tasks_done;
static int array_stride = SIDE * sizeof(double), patch_stride = PATCH * sizeof(double);
static int patch_count[] = {PATCH * sizeof(double), PATCH};

static double spell(void) { return 1e-3 * (double)option_number(OPTION_MILLISECONDS); }

/* Uneven, so that requests do not fall into step with a library's timer. */
static void compute(double mean) { clock_spin_until(clock_now() + mean * (0.5 + drand48())); }

static void get_patch(int rank)
{
    double patch[PATCH * PATCH];
    const size_t at = lrand48() % (SIDE * (SIDE - PATCH));
    ARMCI_GetS(shares[rank]->source + at, &array_stride, patch, &patch_stride, patch_count, 1,
               rank);
    data_expect("an element of a patch", patch[PATCH + 1], data_element(at + SIDE + 1));
}

static void get_from_target(void) { get_patch(job.target); }

static void ping(void)
{
    long word = 1;
    MPI_Send(&word, 1, MPI_LONG, job.target, 0, MPI_COMM_WORLD);
    MPI_Recv(&word, 1, MPI_LONG, job.target, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

/* Draws a ticket from rank 0, gets two patches from the other end of the job, and adds to one. */
static void task(void)
{
    const int other = job.target - job.rank;
    double ones[PATCH * PATCH], scale = 1;
    long ticket;
    for (size_t i = 0; i < LENGTH(ones); i++)
        ones[i] = 1;
    ARMCI_Rmw(ARMCI_FETCH_AND_ADD_LONG, &ticket, &shares[0]->tickets, 1, 0);
    get_patch(other);
    get_patch(other);
    ARMCI_AccS(ARMCI_ACC_DBL, &scale, ones, &patch_stride, shares[other]->sums, &array_stride,
               patch_count, 1, other);
    tasks_done++;
}

/* The requests end well before the other side's spell does. */
static double mean_time(void (*request)(void), const Case *the_case)
{
    double spent = 0;
    long calls = 0;
    const double end = clock_now() + 0.8 * spell();
    do {
        compute(the_case->pause);
        const double before = clock_now();
        request();
        spent += clock_now() - before;
        calls++;
    } while (clock_now() < end);
    return spent / (double)calls;
}

static double target_computes(void *the_case)
{
    job_barrier();
    if (job.rank == job.target)
        clock_spin_until(clock_now() + spell());
    return job.rank == 0 ? mean_time(get_from_target, the_case) : 0;
}

static double target_reduces(void *the_case)
{
    job_barrier();
    double time = job.rank == 0 ? mean_time(get_from_target, the_case) : 0;
    MPI_Allreduce(MPI_IN_PLACE, &time, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return time;
}

static double all_run_tasks(void *the_case)
{
    job_barrier();
    double time = mean_time(task, the_case) / job.ranks;
    job_barrier();
    MPI_Allreduce(MPI_IN_PLACE, &time, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return time;
}

/* The floor: a message and its reply after the same pauses, to a rank that only waits for it. */
static double target_echoes(void *the_case)
{
    long word = 0;
    job_barrier();
    if (job.rank == 0) {
        const double time = mean_time(ping, the_case);
        MPI_Send(&word, 1, MPI_LONG, job.target, 0, MPI_COMM_WORLD);
        return time;
    }
    while (job.rank == job.target) {
        MPI_Recv(&word, 1, MPI_LONG, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        if (!word)
            break;
        MPI_Send(&word, 1, MPI_LONG, 0, 0, MPI_COMM_WORLD);
    }
    return 0;
}

enum { REQUEST, ROUND_TRIP };

static Summary measure(void *row, int what)
{
    return measure_samples(what == REQUEST ? ((Case *)row)->sample : target_echoes, row);
}

static void verify_tasks(void)
{
    job_barrier();
    double totals[] = {(double)tasks_done, shares[job.rank]->sums[0]};
    MPI_Allreduce(MPI_IN_PLACE, totals, LENGTH(totals), MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    data_expect("the sum of all tasks", totals[1], totals[0]);
    if (job.rank == 0)
        data_expect("the tickets drawn", (double)shares[0]->tickets, totals[0]);
}

static void run(void)
{
    static Case cases[] = {
        {"get/200us", 200e-6, target_computes},    {"get/2ms", 2e-3, target_computes},
        {"get/allreduce", 200e-6, target_reduces}, {"task/200us", 200e-6, all_run_tasks},
        {"task/2ms", 2e-3, all_run_tasks},
    };
    shares = (Share **)job_share_all(sizeof(Share));
    Share *own = shares[job.rank];
    *own = (Share){0};
    data_fill(own->source, LENGTH(own->source));
    srand48(job.rank);
    for (size_t i = 0; i < LENGTH(cases); i++)
        report_row(&cases[i], sizeof(double) * PATCH * PATCH, "%s", cases[i].name);
    verify_tasks();
    ARMCI_Free(own);
    free((void *)shares);
}

const Benchmark at_work = {
    .name = "at-work",
    .title = "gets and tasks that come now and then, to ranks that compute or reduce",
    .row_heading = "request/pause",
    .columns = {TIME_COLUMN("mean", measure, REQUEST),
                {"message", MICROSECONDS, FLOOR, measure, ROUND_TRIP}},
    .run = run,
    .defaults = {[OPTION_MILLISECONDS] = "100", [OPTION_SAMPLES] = "7"},
};
