/* Wraps MPI_Finalize and the sessions' calls, to stop Farside at the right moment. */
#include "mpi_shim/lifecycle/mpi_finalize.h"

#include "mpi_shim/lifecycle/finalize_callbacks.h"
#include "mpi_shim/runtime/next.h"
#include "mpi_shim/runtime/progress/progress.h"
#include "mpi_shim/runtime/quirks.h"
#include "mpi_shim/runtime/report.h"

#include <stdatomic.h>
#include <stdlib.h>

static struct action {
    struct action *next;
    void (*run)(void);
} * actions;

static atomic_int sessions;
/* The program has called MPI_Finalize, but the library has not been told. */
static atomic_bool postponed;

static int run_actions(MPI_Comm comm, int keyval, void *value, void *extra)
{
    (void)comm, (void)keyval, (void)value, (void)extra;
    for (struct action *action; (action = actions); free(action)) {
        actions = action->next;
        action->run();
    }
    return MPI_SUCCESS;
}

void fs_watch_mpi_finalize(void)
{
    static bool watching;
    if (watching)
        return;
    watching = true;
    int keyval;
    PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, run_actions, &keyval, NULL);
    PMPI_Comm_set_attr(MPI_COMM_SELF, keyval, FS_OWN_ATTRIBUTE);
    PMPI_Comm_free_keyval(&keyval);
}

void fs_at_mpi_finalize(void (*run)(void))
{
    fs_watch_mpi_finalize();
    struct action *action = fs_calloc(1, sizeof *action);
    *action = (struct action){actions, run};
    actions = action;
}

/* A library that turns its locks off before it calls back must have no thread of ours inside it by
 * then. The program's callbacks may still need that thread, so they are run beforehand. */
static int finalize(void)
{
    if (fs_has_quirk(FS_QUIRK_UNLOCKED_FINALIZE)) {
        fs_run_finalize_callbacks(MPI_COMM_WORLD);
        fs_progress_forbid_thread();
    }
    return FS_NEXT(PMPI_Finalize)();
}

/* A session's windows outlive MPI_Finalize, but our communicators would not. So the library's
 * MPI_Finalize waits for the last session to end. */
FS_PUBLIC int PMPI_Finalize(void)
{
    if (fs_has_quirk(FS_QUIRK_UNLOCKED_FINALIZE) || sessions > 0)
        fs_run_finalize_callbacks(MPI_COMM_SELF);
    if (sessions == 0 || !actions || postponed)
        return finalize();
    postponed = true;
    return MPI_SUCCESS;
}

FS_REPLACEABLE int MPI_Finalize(void) { return FS_THROUGH_TOOLS(Finalize)(); }

FS_PUBLIC int PMPI_Finalized(int *finalized)
{
    const int status = FS_NEXT(PMPI_Finalized)(finalized);
    if (status == MPI_SUCCESS && postponed)
        *finalized = true;
    return status;
}

FS_REPLACEABLE int MPI_Finalized(int *finalized) { return FS_THROUGH_TOOLS(Finalized)(finalized); }

__attribute__((weak)) int fs_start_session(MPI_Info info, MPI_Errhandler handler,
                                           MPI_Session *session)
{
    return FS_NEXT(PMPI_Session_init)(info, handler, session);
}

FS_PUBLIC int PMPI_Session_init(MPI_Info info, MPI_Errhandler handler, MPI_Session *session)
{
    const int status = fs_start_session(info, handler, session);
    sessions += status == MPI_SUCCESS;
    return status;
}

FS_PUBLIC int PMPI_Session_finalize(MPI_Session *session)
{
    const int status = FS_NEXT(PMPI_Session_finalize)(session);
    if (status == MPI_SUCCESS && --sessions == 0 && atomic_exchange(&postponed, false))
        return finalize();
    return status;
}

FS_REPLACEABLE int MPI_Session_init(MPI_Info info, MPI_Errhandler handler, MPI_Session *session)
{
    return FS_THROUGH_TOOLS(Session_init)(info, handler, session);
}

FS_REPLACEABLE int MPI_Session_finalize(MPI_Session *session)
{
    return FS_THROUGH_TOOLS(Session_finalize)(session);
}
