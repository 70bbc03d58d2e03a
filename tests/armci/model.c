/* The random program's rounds: all actors run freely, and then the owners audit their memory.
 * TEST_OPERATIONS is the length over all ranks, and TEST_THREADS the threads on each. */
#include "tests/armci/model.h"
#include "tests/armci/steps.h"

#include <stdio.h>

enum { ROUND = 500, ACTORS_PER_THREAD = 2, SMALL_SLICE = 2 * KIB, LARGE_SLICE = 160 * KIB };
enum { STAMP_BITS = 12, STAMPS = 1 << STAMP_BITS };

struct region regions[REGIONS];
void **commons;
static void **stamps;
static struct actor *actors;
static int threads, cast; /* of this rank: the cast is its actors */
/* The same stream on every rank, for what they must agree on. */
static uint64_t shared_random;

/* Each rank joins with a chance of three in four, and the order is rotated. */
static void region_open(int index)
{
    struct region *region = &regions[index];
    int *members = test_alloc((size_t)test_ranks * sizeof *members), size = 0, me = -1;
    for (int i = 0, first = test_between(&shared_random, 0, last_rank()); i < test_ranks; i++)
        if (test_between(&shared_random, 0, 3) || i == 0)
            members[size++] = (first + i) % test_ranks;
    for (int i = 0; i < size; i++)
        me = members[i] == test_rank ? i : me;

    region->block = (char **)pointers_new();
    if (me >= 0) {
        long bytes = (long)region->slice_bytes * cast * test_ranks;
        void **blocks = pointers_new();
        ARMCI_Group_create(size, members, &region->group);
        EXPECT_EQ(ARMCI_Malloc_group(blocks, bytes, &region->group), 0);
        memset(blocks[me], 0, (size_t)bytes);
        for (int i = 0; i < size; i++)
            region->block[members[i]] = blocks[i];
        armci_msg_group_barrier(&region->group);
        free(blocks);
    }
    for (int i = 0; i < cast * test_ranks; i++)
        memset(slice_of(&actors[i % cast], i / cast, index)->model, 0, (size_t)region->slice_bytes);
    free(members);
}

static void region_close(struct region *region)
{
    if (region->block[test_rank]) {
        ARMCI_Free_group(region->block[test_rank], &region->group);
        ARMCI_Group_free(&region->group);
    }
    free(region->block);
}

static void actor_open(struct actor *actor, int id)
{
    size_t ranks = (size_t)test_ranks;
    *actor = (struct actor){id, test_seed() << 16 | (uint64_t)(id + 1),
                            test_alloc(ranks * REGIONS * sizeof *actor->slices),
                            test_alloc(ranks * sizeof *actor->added),
                            test_alloc(ranks * sizeof *actor->last_ticket)};
    for (int i = 0; i < test_ranks * REGIONS; i++) {
        size_t bytes = (size_t)regions[i % REGIONS].slice_bytes;
        char *memory = test_alloc(3 * bytes);
        actor->slices[i] = (struct slice){
            .model = memory, .buffer = memory + bytes, .expected = memory + 2 * bytes};
        actor->last_ticket[i / REGIONS] = -1;
    }
}

static void actor_close(struct actor *actor)
{
    for (int i = 0; i < test_ranks * REGIONS; i++)
        free(actor->slices[i].model);
    free(actor->slices);
    free(actor->added);
    free(actor->last_ticket);
}

static void act(int thread)
{
    struct actor *own = &actors[thread * ACTORS_PER_THREAD];
    for (int i = 0; i < ROUND; i++)
        actor_step(&own[i % ACTORS_PER_THREAD]);
    for (int i = 0; i < ACTORS_PER_THREAD; i++)
        actor_settle(&own[i]);
}

/* Nothing but the fence stands between a last put and the word, by plain MPI, that it has
 * landed. The word goes to the owner, who loads, or to a third rank, who gets. */
static void witness_fence(long round)
{
    static long values[STAMPS];
    int distance = test_between(&shared_random, 1, test_ranks);
    int witness = test_between(&shared_random, 0, 1) ? distance : distance + 1;
    int count = 1 << test_between(&shared_random, 0, STAMP_BITS);
    int target = rank_at(distance), owner = rank_at(distance - witness);
    for (int i = 0; i < count; i++)
        values[i] = round;
    ARMCI_Put(values, stamps[target], count * (int)sizeof(long), target);
    round % 2 ? ARMCI_Fence(target) : ARMCI_AllFence();
    MPI_Sendrecv(NULL, 0, MPI_INT, rank_at(witness), 0, NULL, 0, MPI_INT, rank_at(-witness), 0,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    long *last = AT(long, stamps, owner, count - 1);
    ARMCI_Access_begin(stamps[test_rank]);
    long seen = owner == test_rank ? *last : 0;
    ARMCI_Access_end(stamps[test_rank]);
    if (owner != test_rank)
        seen = ARMCI_GetValueLong(last, owner);
    EXPECT(seen == round, "a fence returned early: rank %d has stamp %ld, not %ld", owner, seen,
           round);
}

static uint64_t digest(const char *data, int bytes)
{
    uint64_t hash = 0, word;
    for (int at = 0; at < bytes; at += sizeof word) {
        memcpy(&word, data + at, sizeof word);
        hash = ((hash << 23 | hash >> 41) ^ word) * 0x100000001b3U;
    }
    return hash;
}

/* Each owner compares its slices with digests of their actors' models. */
static void audit_slices(void)
{
    int each = cast * REGIONS, total = test_ranks * each;
    uint64_t *digests = test_alloc((size_t)total * sizeof *digests);
    for (int i = 0; i < total; i++)
        digests[i] = digest(slice_of(&actors[i % each / REGIONS], i / each, i % REGIONS)->model,
                            regions[i % REGIONS].slice_bytes);
    MPI_Alltoall(MPI_IN_PLACE, 0, MPI_UINT64_T, digests, each, MPI_UINT64_T, MPI_COMM_WORLD);
    for (int i = 0; i < total; i++) {
        const struct region *region = &regions[i % REGIONS];
        const char *block = region->block[test_rank];
        int actor = i / REGIONS, bytes = region->slice_bytes;
        EXPECT(!block || digest(block + actor * bytes, bytes) == digests[i],
               "actor %d's slice of region %d differs from its model", actor, i % REGIONS);
    }
    free(digests);
}

static void audit_commons(void)
{
    enum { LONGS = sizeof(struct commons) / sizeof(long) };
    long share[LONGS], expected[LONGS] = {0}, actual[LONGS];
    for (int actor = 0; actor < cast; actor++) {
        MPI_Reduce_scatter_block(actors[actor].added, share, LONGS, MPI_LONG, MPI_SUM,
                                 MPI_COMM_WORLD);
        for (int i = 0; i < LONGS; i++)
            expected[i] += share[i];
    }
    memcpy(actual, commons[test_rank], sizeof actual);
    for (int i = 0; i < LONGS; i++)
        EXPECT(actual[i] == expected[i],
               "an update was lost: word %d of the commons is %ld, not %ld", i, actual[i],
               expected[i]);
}

static void play_round(long round)
{
    run_threads(threads, act);
    witness_fence(round);
    ARMCI_Barrier();
    audit_commons();
    audit_slices();
    if (round % 4 == 0) {
        int index = test_between(&shared_random, 0, REGIONS - 1);
        region_close(&regions[index]);
        region_open(index);
    }
    armci_msg_barrier();
}

void random_program(void)
{
    threads = (int)test_setting("TEST_THREADS", 1);
    cast = threads * ACTORS_PER_THREAD;
    shared_random = test_seed();
    actors = test_alloc((size_t)cast * sizeof *actors);
    commons = blocks_new(sizeof(struct commons));
    stamps = blocks_new(STAMPS * sizeof(long));
    ARMCI_Create_mutexes(MUTEXES);
    for (int i = 0; i < REGIONS; i++)
        regions[i] = (struct region){.type = i < TYPES ? i : ARMCI_ACC_DCP,
                                     .slice_bytes = i < TYPES ? SMALL_SLICE : LARGE_SLICE};
    for (int i = 0; i < cast; i++)
        actor_open(&actors[i], test_rank * cast + i);
    for (int i = 0; i < REGIONS; i++)
        region_open(i);

    long done = 0, wanted = test_setting("TEST_OPERATIONS", 20000);
    for (long round = 1; done < wanted; round++, done += (long)ROUND * threads * test_ranks)
        play_round(round);
    if (test_rank == 0)
        printf("%ld random operations with seed %llu\n", done, (unsigned long long)test_seed());

    for (int i = 0; i < REGIONS; i++)
        region_close(&regions[i]);
    for (int i = 0; i < cast; i++)
        actor_close(&actors[i]);
    free(actors);
    ARMCI_Destroy_mutexes();
    blocks_free(commons);
    blocks_free(stamps);
}
