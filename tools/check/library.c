/* Plain MPI calls, as a program without Farside would make them. */
#include "mpi_shim/runtime/job.h"
#include "tools/check/samples.h"
#include "tools/check/trials.h"
#include "tools/check/verdict.h"

enum { MOST = 4096 };

/* Each touches every second element of the next rank's window. */
static const struct trial {
    const char *name;
    bool own_memory;
    int elements;
    enum fs_action action;
} trials[] = {
    {"MPI_Put to MPI_Win_create", true, MOST, FS_PUT},
    {"MPI_Put to MPI_Win_allocate of 24 bytes", false, 3, FS_PUT},
    {"MPI_Rget of a vector type", false, MOST, FS_GET},
    {"MPI_Accumulate of a vector type", false, MOST, FS_ACCUMULATE},
};

static int rank, ranks;
static double local[MOST];

static bool create(const struct trial *trial, double **exposed, MPI_Win *window)
{
    static double memory[MOST];
    const MPI_Aint bytes = trial->elements * (MPI_Aint)sizeof *memory;
    *exposed = memory;
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    const int status =
        trial->own_memory
            ? MPI_Win_create(memory, bytes, 1, MPI_INFO_NULL, MPI_COMM_WORLD, window)
            : MPI_Win_allocate(bytes, 1, MPI_INFO_NULL, MPI_COMM_WORLD, exposed, window);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_ARE_FATAL);
    if (status != MPI_SUCCESS) {
        char text[MPI_MAX_ERROR_STRING];
        int length;
        MPI_Error_string(status, text, &length);
        verdict_fault("no window: %s", text);
    }
    return fs_all(MPI_COMM_WORLD, status == MPI_SUCCESS);
}

static void verify(const struct trial *trial, const double *actual, int other)
{
    for (int i = 0; i < trial->elements; i++)
        samples_expect(trial->action, actual, i, i % 2 == 0, rank, other);
}

static void barrier(MPI_Win window)
{
    MPI_Win_flush_all(window);
    MPI_Win_sync(window);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Win_sync(window);
}

static void run(const struct trial *trial, double *exposed, MPI_Win window)
{
    const int next = (rank + 1) % ranks;
    MPI_Datatype type;
    MPI_Type_vector((trial->elements + 1) / 2, 1, 2, MPI_DOUBLE, &type);
    MPI_Type_commit(&type);
    MPI_Win_lock_all(0, window);
    samples_fill(exposed, local, trial->elements, rank);
    barrier(window);
    if (trial->action == FS_GET) {
        MPI_Request request;
        MPI_Rget(local, 1, type, next, 0, 1, type, window, &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        verify(trial, local, next);
    } else if (trial->action == FS_PUT) {
        MPI_Put(local, 1, type, next, 0, 1, type, window);
    } else {
        MPI_Accumulate(local, 1, type, next, 0, 1, type, MPI_SUM, window);
    }
    barrier(window);
    if (trial->action != FS_GET)
        verify(trial, exposed, (rank + ranks - 1) % ranks);
    MPI_Win_unlock_all(window);
    MPI_Type_free(&type);
}

void try_library(void)
{
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    for (size_t i = 0; i < sizeof trials / sizeof *trials; i++) {
        double *exposed;
        MPI_Win window;
        verdict_step(trials[i].name);
        if (create(&trials[i], &exposed, &window)) {
            verdict_guard_window(window);
            run(&trials[i], exposed, window);
            MPI_Win_free(&window);
        }
        verdict_agree();
    }
}
