/* The halo exchange of a five-point stencil, on a periodic grid of all the ranks. */
#include "benchmarks/core/data.h"
#include "benchmarks/programs/catalog.h"
#include "benchmarks/programs/transfer.h"

#include <mpi.h>
#include <stdlib.h>

typedef enum { FENCE, POST, MESSAGES } Method;
enum { DIMENSIONS = 2, MOST_NEIGHBOURS = 2 * DIMENSIONS };

typedef struct {
    int rank;
    int slot; /* that this rank has in the neighbour's window */
} Neighbour;

/* The window and the local buffer each have a slot of `length` doubles for every neighbour. */
typedef struct {
    MPI_Win window;
    MPI_Group group;
    Neighbour neighbours[MOST_NEIGHBOURS];
    int count, length;
    double *exposed, *local;
    Direction direction;
    Method method;
} Halo;

/* Along a dimension of two ranks, both sides have the same neighbour, which counts once. */
static void find_neighbours(Halo *h)
{
    int extents[DIMENSIONS] = {0}, ranks[MOST_NEIGHBOURS];
    MPI_Comm grid;
    MPI_Dims_create(job.ranks, DIMENSIONS, extents);
    MPI_Cart_create(MPI_COMM_WORLD, DIMENSIONS, extents, (int[]){true, true}, false, &grid);
    for (int dimension = 0; dimension < DIMENSIONS; dimension++) {
        const int first = h->count, sides = extents[dimension] > 2 ? 2 : extents[dimension] - 1;
        MPI_Cart_shift(grid, dimension, 1, &ranks[first], &ranks[first + 1]);
        for (int side = 0; side < sides; side++)
            h->neighbours[h->count++] = (Neighbour){ranks[first + side], first + sides - 1 - side};
    }
    MPI_Comm_free(&grid);
    MPI_Group world;
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    MPI_Group_incl(world, h->count, ranks, &h->group);
    MPI_Group_free(&world);
}

static void transfer_all(const Halo *h)
{
    for (int i = 0; i < h->count; i++) {
        const Neighbour other = h->neighbours[i];
        double *own = h->local + (size_t)i * h->length;
        const MPI_Aint there = (MPI_Aint)other.slot * h->length;
        if (h->direction == PUT)
            MPI_Put(own, h->length, MPI_DOUBLE, other.rank, there, h->length, MPI_DOUBLE,
                    h->window);
        else
            MPI_Get(own, h->length, MPI_DOUBLE, other.rank, there, h->length, MPI_DOUBLE,
                    h->window);
    }
}

static double *source_of(const Halo *h) { return h->direction == PUT ? h->local : h->exposed; }

static double *result_of(const Halo *h) { return h->direction == PUT ? h->exposed : h->local; }

static void send_and_receive(const Halo *h)
{
    MPI_Request requests[2 * MOST_NEIGHBOURS];
    MPI_Status statuses[2 * MOST_NEIGHBOURS];
    for (int i = 0; i < h->count; i++)
        MPI_Irecv(result_of(h) + (size_t)i * h->length, h->length, MPI_DOUBLE,
                  h->neighbours[i].rank, 0, MPI_COMM_WORLD, &requests[i]);
    for (int i = 0; i < h->count; i++)
        MPI_Isend(source_of(h) + (size_t)i * h->length, h->length, MPI_DOUBLE,
                  h->neighbours[i].rank, 0, MPI_COMM_WORLD, &requests[h->count + i]);
    // NOLINTNEXTLINE(clang-analyzer-optin.mpi.MPI-Checker): it cannot count the requests
    MPI_Waitall(2 * h->count, requests, statuses);
}

static void exchange(void *state)
{
    const Halo *h = state;
    if (h->method == FENCE) {
        MPI_Win_fence(MPI_MODE_NOPRECEDE, h->window);
        transfer_all(h);
        MPI_Win_fence(MPI_MODE_NOSUCCEED, h->window);
    } else if (h->method == POST) {
        MPI_Win_post(h->group, 0, h->window);
        MPI_Win_start(h->group, 0, h->window);
        transfer_all(h);
        MPI_Win_complete(h->window);
        MPI_Win_wait(h->window);
    } else {
        send_and_receive(h);
    }
}

static Summary time_exchange(void *row, int method)
{
    Halo *h = row;
    h->method = method;
    for (int i = 0; i < h->count; i++)
        data_fill(source_of(h) + (size_t)i * h->length, h->length);
    data_clear(result_of(h), (size_t)h->count * h->length);
    const Summary summary = measure_together(&(Operation){.call = exchange, .state = h});
    for (int i = 0; i < h->count; i++)
        data_expect_array(result_of(h) + (size_t)i * h->length, source_of(h), 1, h->length);
    return summary;
}

static void run(void)
{
    Halo h = {0};
    find_neighbours(&h);
    const size_t bytes = job_padded(h.count * option_largest(OPTION_SIZES));
    h.local = job_allocate(bytes);
    MPI_Win_allocate((MPI_Aint)bytes, sizeof(double), MPI_INFO_NULL, MPI_COMM_WORLD, &h.exposed,
                     &h.window);
    for (h.direction = PUT; h.direction <= GET; h.direction++) {
        for (const Value *size = option_values(OPTION_SIZES); size->dimensions; size++) {
            h.length = (int)(size->number / sizeof(double));
            report_row(&h, size->number, "%s/%s", h.direction == PUT ? "put" : "get", size->label);
        }
    }
    MPI_Win_free(&h.window);
    MPI_Group_free(&h.group);
    free(h.local);
}

const Benchmark mpi_halo = {
    .name = "mpi-halo",
    .title = "A stencil's halo exchange among all ranks, in one epoch",
    .row_heading = "call/bytes",
    .columns = {TIME_COLUMN("fence", time_exchange, FENCE),
                TIME_COLUMN("post", time_exchange, POST),
                {"messages", MICROSECONDS, FLOOR, time_exchange, MESSAGES}},
    .run = run,
    .without_armci = true,
    .needs_shim = true,
    .defaults = {[OPTION_SIZES] = "512,64K", BATCH_DEFAULTS},
};
