/* RMA while MPI ends. The argument names where it happens. */
#include "tests/shim/support.h"

#include <stdio.h>

static struct window kept;
static bool is_open;

/* Rank 0 waits in a call of the library's own, so only its thread can answer the others. */
static void count_ranks(const struct window *w)
{
    int sum = 1;
    if (w->rank != 0) {
        sleep_milliseconds(50);
        MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, w->win);
        take_ticket(w, 0, 0);
        MPI_Win_unlock(0, w->win);
    }
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, MPI_SUM, w->comm);
    EXPECT_EQ(own_int(w, 0), w->rank == 0 ? sum - 1 : 0);
}

static void open_window(MPI_Comm comm)
{
    kept = window_open(ALLOCATED, comm, 1, sizeof(int));
    is_open = true;
}

static void conclude(void)
{
    window_close(&kept);
    if (test_rank == 0)
        puts("No Errors");
}

static int tidy_up(MPI_Comm comm, int key, void *counted, void *extra)
{
    (void)comm, (void)key, (void)extra;
    if (!is_open)
        open_window(MPI_COMM_WORLD);
    if (!counted)
        count_ranks(&kept);
    conclude();
    return MPI_SUCCESS;
}

static int note_call(MPI_Comm comm, int key, void *value, void *extra)
{
    static intptr_t last = INT64_MAX;
    (void)comm, (void)key, (void)extra;
    EXPECT((intptr_t)value < last, "callback %ld came out of order, or twice", (long)value);
    last = (intptr_t)value;
    return MPI_SUCCESS;
}

static void set_callback(MPI_Comm_delete_attr_function *callback, intptr_t value, bool withdraw)
{
    int key;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, callback, &key, NULL);
    MPI_Comm_set_attr(MPI_COMM_SELF, key, (void *)value);
    if (withdraw)
        MPI_Comm_delete_attr(MPI_COMM_SELF, key);
    MPI_Comm_free_keyval(&key);
}

static int in_a_session(void)
{
#if MPI_VERSION >= 4
    MPI_Session session;
    MPI_Group world;
    MPI_Comm comm;
    int finalized;
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    MPI_Group_from_session_pset(session, "mpi://WORLD", &world);
    MPI_Comm_create_from_group(world, "ending", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
    MPI_Group_free(&world);
    open_window(comm);
    MPI_Finalize();
    MPI_Finalized(&finalized);
    EXPECT_TRUE(finalized);
    count_ranks(&kept);
    conclude();
    MPI_Comm_free(&comm);
    return MPI_Session_finalize(&session);
#else
    puts("this MPI has no sessions");
    return MPI_Finalize();
#endif
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    test_begin();
    EXPECT_EQ(argc, 2);
    if (strcmp(argv[1], "session") == 0)
        return in_a_session();
    if (strcmp(argv[1], "first-window") != 0)
        open_window(MPI_COMM_WORLD);
    /* The others come to rank 0's window while it is already in its callback. */
    const bool early = strcmp(argv[1], "late-ranks") == 0 && test_rank != 0;
    if (early)
        count_ranks(&kept);
    set_callback(tidy_up, early, false);
    set_callback(note_call, 1, false);
    set_callback(note_call, 2, false);
    set_callback(note_call, 3, true);
    return MPI_Finalize();
}
