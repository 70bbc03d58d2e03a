/* Patches, single elements, and updates that must not be lost. */
#include "tests/ga/arrays.h"

#include <string.h>

static double buffer[N][N + 3];
static int pitch = N + 3;

static void fill_buffer(void)
{
    for (int i = 0; i < N * N; i++)
        buffer[i / N][i % N] = pattern(i / N, i % N);
}

/* The ranks take turns over tiles that straddle the owners' patches. */
static void send_tiles(int array, double *scale)
{
    enum { HEIGHT = 7, WIDTH = 11 };
    fill_buffer();
    for (int row = 0, tile = 0; row < N; row += HEIGHT)
        for (int column = 0; column < N; column += WIDTH, tile++) {
            int low[] = {row, column};
            int high[] = {row + HEIGHT < N ? row + HEIGHT - 1 : N - 1,
                          column + WIDTH < N ? column + WIDTH - 1 : N - 1};
            if (scale)
                NGA_Acc(array, low, high, &buffer[row][column], &pitch, scale);
            else if (tile % test_ranks == test_rank)
                NGA_Put(array, low, high, &buffer[row][column], &pitch);
        }
}

void patches(void)
{
    int array = square_new(GA_Pgroup_get_world());
    send_tiles(array, NULL);
    square_expect(array, pattern, 1);

    uint64_t state = test_seed() + (uint64_t)test_rank;
    for (int round = 0; round < 40; round++) {
        int low[2], high[2];
        for (int d = 0; d < 2; d++)
            high[d] = test_between(&state, low[d] = test_between(&state, 0, N - 1), N - 1);
        ga_nbhdl_t handle;
        memset(buffer, 0, sizeof buffer);
        NGA_NbGet(array, low, high, &buffer[low[0]][low[1]], &pitch, &handle);
        NGA_NbWait(&handle);
        for (int i = 0; i < N * N; i++) {
            int row = i / N, column = i % N;
            bool inside = row >= low[0] && row <= high[0] && column >= low[1] && column <= high[1];
            EXPECT_EQ(buffer[row][column], inside ? pattern(row, column) : 0);
        }
    }
    GA_Destroy(array);
}

void accumulates(void)
{
    int array = square_new(GA_Pgroup_get_world());
    send_tiles(array, &(double){0.5});
    send_tiles(array, &(double){2});
    square_expect(array, pattern, 2.5 * test_ranks);
    GA_Destroy(array);
}

/* Every rank adds to the same interior block of a complex array. */
void seven_dimensions(void)
{
    enum { DIMENSIONS = 7, SIDE = 3, INNER = 1 << DIMENSIONS, OUTER = 2187 };
    static SingleComplex terms[INNER], all[OUTER];
    int sides[DIMENSIONS], zeros[DIMENSIONS], ones[DIMENSIONS], twos[DIMENSIONS];
    for (int d = 0; d < DIMENSIONS; d++)
        sides[d] = SIDE, zeros[d] = 0, ones[d] = 1, twos[d] = 2;
    for (int i = 0; i < INNER; i++)
        terms[i] = (SingleComplex){(float)i, 1};
    int array = NGA_Create(C_SCPL, DIMENSIONS, sides, "seven", NULL);
    GA_Zero(array);
    NGA_Acc(array, ones, twos, terms, twos, &(SingleComplex){0, 1});
    GA_Sync();
    NGA_Get(array, zeros, twos, all, sides);
    for (int i = 0, next = 0; i < OUTER; i++) {
        bool inside = true;
        for (int d = 0, rest = i; d < DIMENSIONS; d++, rest /= SIDE)
            inside = inside && rest % SIDE != 0;
        EXPECT_EQ(all[i].real, inside ? -test_ranks : 0);
        EXPECT_EQ(all[i].imag, inside ? next++ * test_ranks : 0);
    }
    GA_Destroy(array);
}

void gather_and_scatter(void)
{
    /* Twice round the array, in an order that hops between owners. */
    enum { CELLS = N * N, HOP = 1009 };
    static int places[2 * CELLS][2];
    static double values[2 * CELLS];
    int array = square_new(GA_Pgroup_get_world());
    for (int i = 0; i < 2 * CELLS; i++) {
        places[i][0] = i * HOP % CELLS / N;
        places[i][1] = i * HOP % N;
        values[i] = pattern(places[i][0], places[i][1]);
    }
    int start = CELLS * test_rank / test_ranks, end = CELLS * (test_rank + 1) / test_ranks;
    NGA_Scatter_flat(array, values + start, places[start], end - start);
    square_expect(array, pattern, 1);
    NGA_Scatter_acc_flat(array, values, places[0], 2 * CELLS, &(double){3});
    GA_Sync();
    NGA_Gather_flat(array, values, places[0], 2 * CELLS);
    for (int i = 0; i < 2 * CELLS; i++)
        EXPECT_EQ(values[i], (1 + 6 * test_ranks) * pattern(places[i][0], places[i][1]));
    GA_Destroy(array);
}

/* Each row goes to whichever rank draws its number. A repeat or a gap shows in the sum. */
void shared_counter(void)
{
    int counter = NGA_Create(C_LONG, 1, (int[]){1}, "counter", NULL);
    int array = square_new(GA_Pgroup_get_world());
    GA_Zero(counter);
    fill_buffer();
    for (long row; (row = NGA_Read_inc(counter, (int[]){0}, 1)) < N;)
        NGA_Acc(array, (int[]){(int)row, 0}, (int[]){(int)row, N - 1}, buffer[row], &pitch,
                &(double){1});
    square_expect(array, pattern, 1);
    EXPECT_EQ(NGA_Read_inc(counter, (int[]){0}, 0), N + test_ranks);
    GA_Destroy(array);
    GA_Destroy(counter);
}

void mutexes(void)
{
    enum { MUTEXES = 3, ROUNDS = 20 };
    int array = NGA_Create(C_INT, 1, (int[]){MUTEXES}, "guarded", NULL), value, one = 1;
    GA_Zero(array);
    EXPECT_TRUE(GA_Create_mutexes(MUTEXES));
    for (int i = 0; i < ROUNDS * MUTEXES; i++) {
        int mutex = i % MUTEXES, cell = MUTEXES - 1 - mutex;
        GA_Lock(mutex);
        NGA_Get(array, &cell, &cell, &value, &one);
        NGA_Put(array, &cell, &cell, &(int){value + 1}, &one);
        GA_Unlock(mutex);
    }
    GA_Sync();
    for (int cell = 0; cell < MUTEXES; cell++) {
        NGA_Get(array, &cell, &cell, &value, &one);
        EXPECT_EQ(value, ROUNDS * test_ranks);
    }
    EXPECT_TRUE(GA_Destroy_mutexes());
    GA_Destroy(array);
}

/* This breaks the promise of FARSIDE_CACHE=barrier. */
void spin_on_an_element(void)
{
    int array = square_new(GA_Pgroup_get_world()), first[] = {0, 0}, last[] = {0, 1};
    double pair[2] = {0};
    int counter = NGA_Create(C_INT, 1, (int[]){1}, "counter", NULL);
    GA_Zero(counter);
    NGA_Get(array, first, last, pair, &pitch);
    NGA_Read_inc(counter, first, 1);
    if (GA_Nodeid() == 0) {
        while (NGA_Read_inc(counter, first, 0) < GA_Nnodes())
            continue;
        NGA_Put(array, first, last, (double[]){1, 1}, &pitch);
    }
    while (pair[0] == 0)
        NGA_Get(array, first, last, pair, &pitch);
    GA_Destroy(counter);
    GA_Destroy(array);
}
