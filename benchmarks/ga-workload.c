/* A tiled matrix product over Global Arrays, in the manner of NWChem's kernels: ranks draw tasks
 * from a shared counter, get two tiles, multiply them and accumulate the result.
 *
 * benchmarks/compare links it with core/ against each ARMCI. */
#include "benchmarks/core/data.h"
#include "benchmarks/core/report.h"

#include <armci.h>
#include <ga.h>
#include <macdecls.h>
#include <stdlib.h>

enum { A, B, C, MATRICES };
enum { MOST_ORDER = 8192, MOST_GRID = 1024, SCRATCH_DOUBLES = 1 << 16 };

typedef struct {
    int tile, grid, order;
    int matrices[MATRICES], counter;
    double *tiles[MATRICES];
    double computing; /* seconds */
} Product;

typedef struct {
    int low[2], high[2];
} Patch;

int __real_ARMCI_Malloc(void **pointers, armci_size_t bytes);
int __wrap_ARMCI_Malloc(void **pointers, armci_size_t bytes);

/* The linker sends Global Arrays' allocations here. Their sizes need padding like our own, or
 * ARMCI-MPI over MPICH gives a wrong product and there is nothing to compare. */
int __wrap_ARMCI_Malloc(void **pointers, armci_size_t bytes)
{
    return __real_ARMCI_Malloc(pointers, (armci_size_t)job_padded(bytes));
}

static double element(int matrix, int row, int column)
{
    return data_element((size_t)row * (matrix == A ? 7 : 11) + column);
}

static Patch tile_at(const Product *p, int row, int column)
{
    return (Patch){{row * p->tile, column * p->tile},
                   {(row + 1) * p->tile - 1, (column + 1) * p->tile - 1}};
}

static void multiply(size_t n, const double *restrict a, const double *restrict b,
                     double *restrict c)
{
    data_clear(c, n * n);
    for (size_t i = 0; i < n; i++)
        for (size_t k = 0; k < n; k++)
            for (size_t j = 0; j < n; j++)
                c[i * n + j] += a[i * n + k] * b[k * n + j];
}

static void run_task(Product *p, long task)
{
    int k = (int)(task % p->grid), j = (int)(task / p->grid % p->grid);
    int i = (int)(task / p->grid / p->grid);
    Patch a = tile_at(p, i, k), b = tile_at(p, k, j), c = tile_at(p, i, j);
    NGA_Get(p->matrices[A], a.low, a.high, p->tiles[A], &p->tile);
    NGA_Get(p->matrices[B], b.low, b.high, p->tiles[B], &p->tile);
    double start = clock_now();
    multiply(p->tile, p->tiles[A], p->tiles[B], p->tiles[C]);
    p->computing += clock_now() - start;
    NGA_Acc(p->matrices[C], c.low, c.high, p->tiles[C], &p->tile, &(double){1});
}

/* Adds A times B to C. */
static void run_product(void *state)
{
    Product *p = state;
    long tasks = (long)p->grid * p->grid * p->grid;
    GA_Zero(p->counter);
    for (long task; (task = NGA_Read_inc(p->counter, &(int){0}, 1)) < tasks;)
        run_task(p, task);
    GA_Sync();
}

/* Ranks take turns at the rows, whoever owns them. */
static void fill_inputs(Product *p)
{
    double *row = job_allocate(p->order * sizeof *row);
    for (int matrix = A; matrix <= B; matrix++) {
        for (int i = job.rank; i < p->order; i += job.ranks) {
            for (int j = 0; j < p->order; j++)
                row[j] = element(matrix, i, j);
            NGA_Put(p->matrices[matrix], (int[]){i, 0}, (int[]){i, p->order - 1}, row, &p->order);
        }
    }
    free(row);
    GA_Sync();
}

static void verify(Product *p, long products)
{
    double *found = job_allocate(p->order * sizeof *found);
    double *expected = job_allocate(p->order * sizeof *expected);
    for (int i = job.rank; i < p->order; i += job.ranks) {
        data_clear(expected, p->order);
        for (int k = 0; k < p->order; k++)
            for (int j = 0; j < p->order; j++)
                expected[j] += element(A, i, k) * element(B, k, j);
        NGA_Get(p->matrices[C], (int[]){i, 0}, (int[]){i, p->order - 1}, found, &p->order);
        data_expect_array(found, expected, (double)products, p->order);
    }
    free(found);
    free(expected);
}

enum { WHOLE, ARITHMETIC };

static Summary time_product(void *row, int part)
{
    Product *p = row;
    GA_Zero(p->matrices[C]);
    Operation operation = {
        .call = run_product, .state = p, .stopwatch = part == ARITHMETIC ? &p->computing : NULL};
    Summary summary = measure_together(&operation);
    verify(p, operation.calls);
    return summary;
}

static void report_tile(const Value *tile)
{
    Product p = {.tile = (int)tile->number, .grid = (int)option_number(OPTION_GRID)};
    size_t tile_bytes = sizeof(double) * p.tile * p.tile;
    p.order = p.tile * p.grid;
    p.counter = NGA_Create(C_LONG, 1, &(int){1}, "counter", NULL);
    for (int m = 0; m < MATRICES; m++) {
        p.matrices[m] = NGA_Create(C_DBL, 2, (int[]){p.order, p.order}, "matrix", NULL);
        p.tiles[m] = job_allocate(tile_bytes);
        if (!p.counter || !p.matrices[m])
            job_abort("Global Arrays has no room for matrices of order %d", p.order);
    }
    fill_inputs(&p);
    report_row(&p, tile_bytes, "%dx%d", p.tile, p.tile);
    for (int m = 0; m < MATRICES; m++) {
        GA_Destroy(p.matrices[m]);
        free(p.tiles[m]);
    }
    GA_Destroy(p.counter);
}

static void check(void)
{
    long grid = option_number(OPTION_GRID);
    if (grid > MOST_GRID || grid * option_largest(OPTION_TILES) > MOST_ORDER)
        job_refuse("--grid can be at most %d, and --grid times --tiles at most %d", MOST_GRID,
                   MOST_ORDER);
}

static void run(void)
{
    GA_Initialize();
    if (!MA_init(C_DBL, SCRATCH_DOUBLES, SCRATCH_DOUBLES))
        job_abort("MA_init failed");
    for (const Value *tile = option_values(OPTION_TILES); tile->dimensions; tile++)
        report_tile(tile);
    GA_Terminate();
}

static const Benchmark workload = {
    .name = "ga",
    .title = "a tiled matrix product over Global Arrays, with tasks from a shared counter",
    .row_heading = "tile",
    .columns = {TIME_COLUMN("product", time_product, WHOLE),
                {"arithmetic", MICROSECONDS, DETAIL, time_product, ARITHMETIC}},
    .check = check,
    .run = run,
    .without_armci = true,
    .defaults = {[OPTION_TILES] = "4,8,16", [OPTION_GRID] = "8", BATCH_DEFAULTS},
};

const Benchmark *const catalog[] = {&workload, NULL};
