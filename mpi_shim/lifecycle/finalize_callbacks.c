/* Wraps the calls that set attributes, and deletes those attributes on request. */
#include "mpi_shim/lifecycle/finalize_callbacks.h"

#include "mpi_shim/runtime/next.h"
#include "mpi_shim/runtime/report.h"
#include "strided/layout.h"

#include <pthread.h>
#include <search.h>
#include <stdlib.h>
#include <sys/queue.h>

struct attribute {
    LIST_ENTRY(attribute) link;
    int keyval;
};

/* The latest first. An entry may be stale, since deleting an attribute is not watched. */
static struct attributes {
    LIST_HEAD(, attribute) list;
    void *by_keyval; /* a search tree of the same */
} on_self, on_world;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static int compare_keyvals(const void *a, const void *b)
{
    return fs_order(((const struct attribute *)a)->keyval, ((const struct attribute *)b)->keyval);
}

static struct attributes *attributes_of(MPI_Comm comm)
{
    return comm == MPI_COMM_SELF ? &on_self : &on_world;
}

/* A stale key may have been freed, which is an error that the program must not hear of. */
static bool is_set(MPI_Comm comm, int keyval)
{
    MPI_Errhandler handler;
    void *value;
    int found = false;
    PMPI_Comm_get_errhandler(comm, &handler);
    PMPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
    const int status = PMPI_Comm_get_attr(comm, keyval, &value, &found);
    PMPI_Comm_set_errhandler(comm, handler);
    PMPI_Errhandler_free(&handler);
    return status == MPI_SUCCESS && found;
}

/* Takes the status of the call that set the attribute, and returns it. */
static int note(MPI_Comm comm, int keyval, const void *value, int status)
{
    if (status != MPI_SUCCESS || value == FS_OWN_ATTRIBUTE ||
        (comm != MPI_COMM_SELF && comm != MPI_COMM_WORLD))
        return status;
    struct attributes *attributes = attributes_of(comm);
    struct attribute *added = fs_calloc(1, sizeof *added);
    added->keyval = keyval;
    pthread_mutex_lock(&lock);
    struct attribute *entry = fs_tree_add(added, &attributes->by_keyval, compare_keyvals);
    if (entry != added) {
        LIST_REMOVE(entry, link);
        free(added);
    }
    LIST_INSERT_HEAD(&attributes->list, entry, link);
    pthread_mutex_unlock(&lock);
    return status;
}

/* The program has no other thread in MPI by now, but a callback may set more attributes. */
void fs_run_finalize_callbacks(MPI_Comm comm)
{
    struct attributes *attributes = attributes_of(comm);
    for (struct attribute *latest; (latest = LIST_FIRST(&attributes->list));) {
        const int keyval = latest->keyval;
        LIST_REMOVE(latest, link);
        tdelete(latest, &attributes->by_keyval, compare_keyvals);
        free(latest);
        if (is_set(comm, keyval))
            PMPI_Comm_delete_attr(comm, keyval);
    }
}

FS_PUBLIC int PMPI_Comm_set_attr(MPI_Comm comm, int keyval, void *value)
{
    return note(comm, keyval, value, FS_NEXT(PMPI_Comm_set_attr)(comm, keyval, value));
}

FS_REPLACEABLE int MPI_Comm_set_attr(MPI_Comm comm, int keyval, void *value)
{
    return FS_THROUGH_TOOLS(Comm_set_attr)(comm, keyval, value);
}

/* MPI 1's name for it is still in use. */
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

FS_PUBLIC int PMPI_Attr_put(MPI_Comm comm, int keyval, void *value)
{
    return note(comm, keyval, value, FS_NEXT(PMPI_Attr_put)(comm, keyval, value));
}

FS_REPLACEABLE int MPI_Attr_put(MPI_Comm comm, int keyval, void *value)
{
    return FS_THROUGH_TOOLS(Attr_put)(comm, keyval, value);
}

/* MPICH's Fortran bindings call this instead. */
FS_PUBLIC int MPII_Comm_set_attr(MPI_Comm comm, int keyval, void *value, int kind);

int MPII_Comm_set_attr(MPI_Comm comm, int keyval, void *value, int kind)
{
    return note(comm, keyval, value, FS_NEXT(MPII_Comm_set_attr)(comm, keyval, value, kind));
}
