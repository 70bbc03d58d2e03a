/* Misuse reaches the window's handler with the standard's class, and does no harm. */
#include "tests/shim/support.h"

enum { CELLS = 4, ANY_CLASS = -1 };

static struct {
    int calls, code;
    MPI_Win win;
} handled;

static void note_error(MPI_Win *win, int *code, ...)
{
    handled.calls++;
    handled.code = *code;
    handled.win = *win;
}

static void refused(const struct window *w, int code, int class, const char *call, int line)
{
    if (code == MPI_SUCCESS || (class != ANY_CLASS && class_of(code) != class))
        test_fail(__FILE__, line, "flavour %d: %s gave class %d, not %d", w->flavour, call,
                  class_of(code), class);
    if (handled.calls != 1 || handled.win != w->win || class_of(handled.code) != class_of(code))
        test_fail(__FILE__, line, "%s called the handler %d times, last with class %d", call,
                  handled.calls, class_of(handled.code));
    handled.calls = 0;
}
#define REFUSED(class, call) refused(w, call, class, #call, __LINE__)

static void (*misuse)(struct window *w);

static void misuse_then_use(struct window *w)
{
    MPI_Errhandler handler;
    MPI_Win_create_errhandler(note_error, &handler);
    MPI_Win_set_errhandler(w->win, handler);
    MPI_Errhandler_free(&handler);
    misuse(w);
    meet(w);
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, w->next, 0, w->win);
    put_int(w, &w->ranks, w->next, 0);
    MPI_Win_unlock(w->next, w->win);
    meet(w);
    EXPECT(handled.calls == 0, "a correct call gave class %d", class_of(handled.code));
    for (int cell = 0; cell < CELLS; cell++)
        EXPECT_EQ(own_int(w, cell), cell ? 0 : w->ranks);
}

#define MISUSE_CASE(name)                                 \
    static void name##_on(struct window *w);              \
    CASE(name)                                            \
    {                                                     \
        misuse = name##_on;                               \
        window_each(CELLS, sizeof(int), misuse_then_use); \
    }                                                     \
    static void name##_on(struct window *w)

static const int ones[2 * CELLS] = {1, 1, 1, 1, 1, 1, 1, 1};
static int sink[2 * CELLS];

/* The eight calls that take a count. */
static void transfers_refused(struct window *w, int class, int rank, MPI_Aint start, int count,
                              MPI_Datatype type)
{
    MPI_Request request;
    MPI_Win win = w->win;
    REFUSED(class, MPI_Put(ones, count, type, rank, start, count, type, win));
    REFUSED(class, MPI_Get(sink, count, type, rank, start, count, type, win));
    REFUSED(class, MPI_Accumulate(ones, count, type, rank, start, count, type, MPI_SUM, win));
    REFUSED(class, MPI_Get_accumulate(ones, count, type, sink, count, type, rank, start, count,
                                      type, MPI_SUM, win));
    REFUSED(class, MPI_Rput(ones, count, type, rank, start, count, type, win, &request));
    REFUSED(class, MPI_Rget(sink, count, type, rank, start, count, type, win, &request));
    REFUSED(class,
            MPI_Raccumulate(ones, count, type, rank, start, count, type, MPI_SUM, win, &request));
    REFUSED(class, MPI_Rget_accumulate(ones, count, type, sink, count, type, rank, start, count,
                                       type, MPI_SUM, win, &request));
}

static void operations_refused(struct window *w, int class, int rank, MPI_Aint start)
{
    transfers_refused(w, class, rank, start, 1, MPI_INT);
    REFUSED(class, MPI_Fetch_and_op(ones, sink, MPI_INT, rank, start, MPI_SUM, w->win));
    REFUSED(class, MPI_Compare_and_swap(ones, &(int){0}, sink, MPI_INT, rank, start, w->win));
}

MISUSE_CASE(a_bad_rank_is_reported_before_a_missing_epoch)
{
    operations_refused(w, MPI_ERR_RANK, w->ranks, 0);
    REFUSED(MPI_ERR_RANK, MPI_Win_lock(MPI_LOCK_SHARED, w->ranks, 0, w->win));
    REFUSED(MPI_ERR_RANK, MPI_Win_unlock(w->ranks, w->win));
    MPI_Win_lock_all(0, w->win);
    operations_refused(w, MPI_ERR_RANK, -77, 0);
    REFUSED(MPI_ERR_RANK, MPI_Win_flush(w->ranks, w->win));
    REFUSED(MPI_ERR_RANK, MPI_Win_flush_local(-77, w->win));
    MPI_Win_unlock_all(w->win);
    if (w->flavour == ALLOCATED_SHARED)
        REFUSED(MPI_ERR_RANK,
                MPI_Win_shared_query(w->win, w->ranks, &(MPI_Aint){0}, sink, &(void *){NULL}));
}

MISUSE_CASE(calls_outside_an_epoch)
{
    operations_refused(w, MPI_ERR_RMA_SYNC, w->next, at(w, w->next, 0));
    REFUSED(MPI_ERR_RMA_SYNC, MPI_Win_unlock(w->next, w->win));
    REFUSED(MPI_ERR_RMA_SYNC, MPI_Win_unlock_all(w->win));
    REFUSED(MPI_ERR_RMA_SYNC, MPI_Win_complete(w->win));
    REFUSED(MPI_ERR_RMA_SYNC, MPI_Win_wait(w->win));
    REFUSED(MPI_ERR_RMA_SYNC, MPI_Win_test(w->win, sink));
    REFUSED(MPI_ERR_RMA_SYNC, MPI_Win_flush(w->next, w->win));
    REFUSED(MPI_ERR_RMA_SYNC, MPI_Win_flush_local(w->next, w->win));
    REFUSED(MPI_ERR_RMA_SYNC, MPI_Win_flush_all(w->win));
    REFUSED(MPI_ERR_RMA_SYNC, MPI_Win_flush_local_all(w->win));
    MPI_Win_fence(0, w->win);
    MPI_Win_fence(MPI_MODE_NOSUCCEED, w->win);
    operations_refused(w, MPI_ERR_RMA_SYNC, w->next, at(w, w->next, 0));
}

MISUSE_CASE(a_fence_does_not_outlast_another_kind_of_epoch)
{
    for (int kind = 0; kind < 3; kind++) {
        MPI_Win_fence(0, w->win);
        if (kind == 0) {
            MPI_Win_lock(MPI_LOCK_SHARED, w->next, 0, w->win);
            MPI_Win_unlock(w->next, w->win);
        } else if (kind == 1) {
            MPI_Win_lock_all(0, w->win);
            MPI_Win_unlock_all(w->win);
        } else {
            MPI_Win_start(MPI_GROUP_EMPTY, 0, w->win);
            MPI_Win_complete(w->win);
        }
        operations_refused(w, MPI_ERR_RMA_SYNC, w->next, at(w, w->next, 0));
    }
}

static void new_epochs_refused(struct window *w)
{
    MPI_Group next = group_of(w, w->next);
    REFUSED(MPI_ERR_RMA_SYNC, MPI_Win_lock(MPI_LOCK_SHARED, w->next, 0, w->win));
    REFUSED(MPI_ERR_RMA_SYNC, MPI_Win_lock_all(0, w->win));
    REFUSED(MPI_ERR_RMA_SYNC, MPI_Win_start(next, 0, w->win));
    REFUSED(MPI_ERR_RMA_SYNC, MPI_Win_free(&w->win));
    MPI_Group_free(&next);
}

static void other_ranks_refused(struct window *w)
{
    if (w->ranks > 1) {
        operations_refused(w, MPI_ERR_RMA_SYNC, w->rank, at(w, w->rank, 0));
        REFUSED(MPI_ERR_RMA_SYNC, MPI_Win_unlock(w->rank, w->win));
    }
}

MISUSE_CASE(wrong_calls_under_a_lock)
{
    MPI_Win_lock(MPI_LOCK_SHARED, w->next, 0, w->win);
    new_epochs_refused(w);
    other_ranks_refused(w);
    REFUSED(MPI_ERR_RMA_SYNC, MPI_Win_fence(0, w->win));
    REFUSED(MPI_ERR_RMA_SYNC, MPI_Win_unlock_all(w->win));
    EXPECT_EQ(read_int(w, w->next, 0), 0);
    MPI_Win_unlock(w->next, w->win);
    REFUSED(MPI_ERR_RMA_SYNC, MPI_Win_unlock(w->next, w->win));

    MPI_Win_lock_all(0, w->win);
    new_epochs_refused(w);
    REFUSED(MPI_ERR_RMA_SYNC, MPI_Win_unlock(w->next, w->win));
    MPI_Win_unlock_all(w->win);
}

MISUSE_CASE(wrong_calls_in_an_active_epoch)
{
    MPI_Group previous = group_of(w, w->previous), next = group_of(w, w->next);
    MPI_Win_post(previous, 0, w->win);
    REFUSED(MPI_ERR_RMA_SYNC, MPI_Win_post(previous, 0, w->win));
    REFUSED(MPI_ERR_RMA_SYNC, MPI_Win_free(&w->win));
    MPI_Win_start(next, 0, w->win);
    new_epochs_refused(w);
    other_ranks_refused(w);
    REFUSED(MPI_ERR_RMA_SYNC, MPI_Win_fence(0, w->win));
    MPI_Win_complete(w->win);
    MPI_Win_wait(w->win);
    MPI_Group_free(&previous);
    MPI_Group_free(&next);

    MPI_Win_fence(0, w->win);
    MPI_Get(sink, 1, MPI_INT, w->next, at(w, w->next, 0), 1, MPI_INT, w->win);
    new_epochs_refused(w);
    MPI_Win_fence(MPI_MODE_NOSUCCEED, w->win);
}

MISUSE_CASE(accesses_outside_the_window)
{
    if (w->flavour == DYNAMIC)
        return;
    MPI_Datatype wide = vector_of(2, 1, CELLS, MPI_INT), falling = vector_of(2, 1, -1, MPI_INT);
    MPI_Win_lock_all(0, w->win);
    operations_refused(w, MPI_ERR_RMA_RANGE, w->next, CELLS);
    operations_refused(w, ANY_CLASS, w->next, -1);
    /* Scaled by the unit, this wraps round to 0. */
    operations_refused(w, MPI_ERR_RMA_RANGE, w->next, (MPI_Aint)1 << 62);
    transfers_refused(w, MPI_ERR_RMA_RANGE, w->next, 1, CELLS, MPI_INT);
    transfers_refused(w, MPI_ERR_RMA_RANGE, w->rank, 0, 1, wide);
    REFUSED(MPI_ERR_RMA_RANGE, MPI_Put(ones, 2, MPI_INT, w->next, 0, 1, falling, w->win));
    MPI_Win_unlock_all(w->win);
    MPI_Type_free(&wide);
    MPI_Type_free(&falling);
}

/* Only the target knows its regions, so the report may wait for the end of the epoch. */
static int reach(const struct window *w, bool get, MPI_Aint address, int count)
{
    MPI_Win_lock(MPI_LOCK_SHARED, w->next, 0, w->win);
    int early = get ? MPI_Get(sink, count, MPI_INT, w->next, address, count, MPI_INT, w->win)
                    : MPI_Put(ones, count, MPI_INT, w->next, address, count, MPI_INT, w->win);
    int late = MPI_Win_unlock(w->next, w->win);
    return early != MPI_SUCCESS ? early : late;
}

MISUSE_CASE(wrong_use_of_regions)
{
    if (w->flavour != DYNAMIC) {
        REFUSED(MPI_ERR_RMA_FLAVOR, MPI_Win_attach(w->win, sink, sizeof sink));
        REFUSED(MPI_ERR_RMA_FLAVOR, MPI_Win_detach(w->win, w->base));
        return;
    }
    REFUSED(MPI_ERR_RMA_ATTACH, MPI_Win_attach(w->win, (int *)w->base + 1, sizeof(int)));
    REFUSED(ANY_CLASS, MPI_Win_attach(w->win, sink, -1));
    REFUSED(ANY_CLASS, MPI_Win_detach(w->win, sink));
    for (int get = 0; get < 2; get++) {
        REFUSED(MPI_ERR_RMA_RANGE, reach(w, get, 64, 1));
        REFUSED(MPI_ERR_RMA_RANGE, reach(w, get, at(w, w->next, 1), CELLS));
    }
    EXPECT_EQ(reach(w, true, at(w, w->next, 0), CELLS), MPI_SUCCESS);
    meet(w);
    MPI_Win_detach(w->win, w->base);
    meet(w);
    REFUSED(MPI_ERR_RMA_RANGE, reach(w, false, at(w, w->next, 0), CELLS));
    meet(w);
    MPI_Win_attach(w->win, w->base, (MPI_Aint)w->bytes);
}

MISUSE_CASE(bad_counts_and_types)
{
    MPI_Aint start = at(w, w->next, 0);
    MPI_Datatype derived = vector_of(1, 1, 1, MPI_INT), mixed, row;
    MPI_Type_contiguous(1, MPI_INT, &row);
    MPI_Type_commit(&row);
    MPI_Type_create_struct(2, ones, (MPI_Aint[]){0, 4}, (MPI_Datatype[]){MPI_INT, MPI_FLOAT},
                           &mixed);
    MPI_Type_commit(&mixed);
    MPI_Win win = w->win;
    MPI_Win_lock_all(0, win);
    transfers_refused(w, MPI_ERR_COUNT, w->next, start, -1, MPI_INT);
    transfers_refused(w, MPI_ERR_TYPE, w->next, start, 1, MPI_DATATYPE_NULL);
    REFUSED(ANY_CLASS, MPI_Put(ones, 2, MPI_INT, w->next, start, 1, MPI_INT, win));
    REFUSED(ANY_CLASS, MPI_Get(sink, 1, MPI_INT, w->next, start, 2, MPI_INT, win));
    REFUSED(MPI_ERR_TYPE, MPI_Compare_and_swap(ones, ones, sink, MPI_FLOAT, w->next, start, win));
    REFUSED(MPI_ERR_TYPE, MPI_Compare_and_swap(ones, ones, sink, derived, w->next, start, win));
    REFUSED(MPI_ERR_TYPE, MPI_Fetch_and_op(ones, sink, derived, w->next, start, MPI_SUM, win));
    REFUSED(MPI_ERR_TYPE, MPI_Fetch_and_op(ones, sink, row, w->next, start, MPI_SUM, win));
    REFUSED(MPI_ERR_TYPE, MPI_Accumulate(ones, 1, mixed, w->next, start, 1, mixed, MPI_SUM, win));
    REFUSED(MPI_ERR_TYPE,
            MPI_Accumulate(ones, 1, MPI_INT, w->next, start, 1, MPI_FLOAT, MPI_SUM, win));
    MPI_Win_unlock_all(win);
    MPI_Type_free(&derived);
    MPI_Type_free(&mixed);
    MPI_Type_free(&row);
}

static MPI_Datatype nested(int depth)
{
    MPI_Datatype type = vector_of(1, 1, 1, MPI_INT);
    while (--depth > 0) {
        MPI_Datatype inner = type;
        MPI_Type_contiguous(1, inner, &type);
        MPI_Type_free(&inner);
    }
    return committed(type);
}

MISUSE_CASE(types_nest_up_to_the_stated_limit)
{
    MPI_Datatype deep = nested(500), too_deep = nested(513);
    MPI_Aint start = at(w, w->next, 0);
    sink[0] = -1;
    MPI_Win_lock_all(0, w->win);
    MPI_Get(sink, 1, MPI_INT, w->next, start, 1, deep, w->win);
    transfers_refused(w, MPI_ERR_TYPE, w->next, start, 1, too_deep);
    MPI_Win_unlock_all(w->win);
    EXPECT_EQ(sink[0], 0);
    MPI_Type_free(&deep);
    MPI_Type_free(&too_deep);
}

static void never_called(void *in, void *out, int *count, MPI_Datatype *type)
{
    (void)in, (void)out, (void)count, (void)type;
    test_fail(__FILE__, __LINE__, "a user's operator was applied to a window");
}

MISUSE_CASE(operators_that_do_not_apply)
{
    MPI_Op users;
    MPI_Op_create(never_called, 1, &users);
    const struct {
        MPI_Op op;
        MPI_Datatype type;
    } pairs[] = {{users, MPI_INT},      {MPI_OP_NULL, MPI_INT}, {MPI_BAND, MPI_FLOAT},
                 {MPI_MAXLOC, MPI_INT}, {MPI_SUM, MPI_2INT},    {MPI_MAX, MPI_C_FLOAT_COMPLEX}};
    MPI_Aint start = at(w, w->next, 0);
    MPI_Win_lock_all(0, w->win);
    for (int i = 0; i < COUNT_OF(pairs); i++) {
        MPI_Datatype type = pairs[i].type;
        REFUSED(MPI_ERR_OP,
                MPI_Accumulate(ones, 1, type, w->next, start, 1, type, pairs[i].op, w->win));
        REFUSED(MPI_ERR_OP,
                MPI_Fetch_and_op(ones, sink, type, w->next, start, pairs[i].op, w->win));
    }
    REFUSED(MPI_ERR_OP,
            MPI_Accumulate(ones, 1, MPI_INT, w->next, start, 1, MPI_INT, MPI_NO_OP, w->win));
    MPI_Win_unlock_all(w->win);
    MPI_Op_free(&users);
}

MISUSE_CASE(bad_arguments_to_synchronise)
{
    enum { NO_ASSERTION = 1 << 24 };
    REFUSED(MPI_ERR_LOCKTYPE, MPI_Win_lock(-5, w->next, 0, w->win));
    REFUSED(MPI_ERR_ASSERT, MPI_Win_lock(MPI_LOCK_SHARED, w->next, NO_ASSERTION, w->win));
    REFUSED(MPI_ERR_ASSERT, MPI_Win_lock_all(NO_ASSERTION, w->win));
    REFUSED(MPI_ERR_ASSERT, MPI_Win_fence(NO_ASSERTION, w->win));
    REFUSED(MPI_ERR_ASSERT, MPI_Win_post(MPI_GROUP_EMPTY, NO_ASSERTION, w->win));
    REFUSED(MPI_ERR_ASSERT, MPI_Win_start(MPI_GROUP_EMPTY, NO_ASSERTION, w->win));
    REFUSED(MPI_ERR_GROUP, MPI_Win_post(MPI_GROUP_NULL, 0, w->win));
    REFUSED(MPI_ERR_GROUP, MPI_Win_start(MPI_GROUP_NULL, 0, w->win));
}

MISUSE_CASE(handlers_can_be_read_called_and_replaced)
{
    MPI_Win_call_errhandler(w->win, MPI_ERR_OTHER);
    REFUSED(MPI_ERR_OTHER, handled.code);
    /* The library's own error. MPICH 5 returns success once a handler has seen one. */
    MPI_Win_get_attr(w->win, MPI_KEYVAL_INVALID, &(void *){NULL}, sink);
    REFUSED(MPI_ERR_KEYVAL, handled.code);
    MPI_Errhandler ours;
    MPI_Win_get_errhandler(w->win, &ours);
    MPI_Win_set_errhandler(w->win, MPI_ERRORS_RETURN);
    EXPECT_EQ(class_of(MPI_Win_complete(w->win)), MPI_ERR_RMA_SYNC);
    EXPECT_EQ(handled.calls, 0);
    MPI_Win_set_errhandler(w->win, ours);
    MPI_Errhandler_free(&ours);
    REFUSED(MPI_ERR_RMA_SYNC, MPI_Win_complete(w->win));
}

/* With no window to report on, the communicator's handler decides. A window does not inherit it. */
CASE(errors_without_a_window)
{
    MPI_Comm world = MPI_COMM_WORLD;
    MPI_Comm_set_errhandler(world, MPI_ERRORS_RETURN);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    MPI_Win win;
    void *base;
    EXPECT_EQ(class_of(MPI_Win_create(sink, -1, 1, MPI_INFO_NULL, world, &win)), MPI_ERR_SIZE);
    EXPECT_EQ(class_of(MPI_Win_create(sink, 4, 0, MPI_INFO_NULL, world, &win)), MPI_ERR_DISP);
    EXPECT_EQ(class_of(MPI_Win_create_dynamic(MPI_INFO_NULL, MPI_COMM_NULL, &win)), MPI_ERR_COMM);
    EXPECT_EQ(class_of(MPI_Win_fence(0, MPI_WIN_NULL)), MPI_ERR_WIN);
    EXPECT_EQ(class_of(MPI_Put(ones, 1, MPI_INT, 0, 0, 1, MPI_INT, MPI_WIN_NULL)), MPI_ERR_WIN);

    /* One rank's failure must reach all of them, or the rest would wait for ever. */
    EXPECT_TRUE(MPI_Win_create(sink, 4, test_rank, MPI_INFO_NULL, world, &win) != MPI_SUCCESS);
    MPI_Aint size = test_rank == 0 ? (MPI_Aint)1 << 60 : 8;
    EXPECT_EQ(class_of(MPI_Win_allocate(size, 1, MPI_INFO_NULL, world, &base, &win)),
              MPI_ERR_NO_MEM);

    struct window w = window_open(ALLOCATED, world, 1, 1);
    MPI_Errhandler handler;
    MPI_Win_get_errhandler(w.win, &handler);
    EXPECT_TRUE(handler == MPI_ERRORS_ARE_FATAL);
    MPI_Errhandler_free(&handler);
    window_close(&w);
    MPI_Comm_set_errhandler(world, MPI_ERRORS_ARE_FATAL);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_ARE_FATAL);
}
