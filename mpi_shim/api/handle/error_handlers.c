/* MPI has no call that takes a reference to a handler, but MPI_Win_get_errhandler returns one. So
 * the handler is first set on the proxy. */
#include "mpi_shim/api/handle/error_handlers.h"

#include "mpi_shim/api/handle/proxy.h"
#include "mpi_shim/runtime/report.h"
#include "strided/layout.h"

#include <search.h>

/* Nothing tells when the library frees a handler, so a record stays until its handle is reused. */
struct record {
    uintptr_t handler;
    struct fs_callback callback;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *records;

static int by_handler(const void *a, const void *b)
{
    return fs_order(*(const intptr_t *)a, *(const intptr_t *)b);
}

void fs_handler_note(MPI_Errhandler handler, struct fs_callback callback)
{
    struct record *record = fs_calloc(1, sizeof *record);
    record->handler = (uintptr_t)handler;
    pthread_mutex_lock(&lock);
    struct record *found = fs_tree_add(record, &records, by_handler);
    found->callback = callback;
    if (found != record)
        free(record);
    pthread_mutex_unlock(&lock);
}

static struct fs_callback callback_of(MPI_Errhandler handler)
{
    pthread_mutex_lock(&lock);
    struct record **found = tfind(&(uintptr_t){(uintptr_t)handler}, &records, by_handler);
    const struct fs_callback callback = found ? (*found)->callback : (struct fs_callback){0};
    pthread_mutex_unlock(&lock);
    return callback;
}

MPI_Errhandler fs_handler_of(const struct fs_win *w)
{
    return w->holds_handler ? w->handler : MPI_ERRORS_ARE_FATAL;
}

static int take_reference(MPI_Win proxy, MPI_Errhandler handler, MPI_Errhandler *reference)
{
    const int status = FS_NEXT(PMPI_Win_set_errhandler)(proxy, handler);
    return status == MPI_SUCCESS ? FS_NEXT(PMPI_Win_get_errhandler)(proxy, reference) : status;
}

void fs_handler_drop(struct fs_win *w)
{
    MPI_Errhandler held = w->handler;
    if (w->holds_handler)
        PMPI_Errhandler_free(&held);
}

int fs_handler_set(struct fs_win *w, MPI_Errhandler handler)
{
    const struct fs_proxy_use use = fs_proxy_enter(w);
    const int status = take_reference(use.proxy, handler, &handler);
    if (status == MPI_SUCCESS) {
        fs_handler_drop(w);
        w->handler = handler;
        w->holds_handler = true;
    }
    fs_proxy_leave(use);
    return status;
}

MPI_Errhandler fs_handler_get(struct fs_win *w)
{
    MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
    const struct fs_proxy_use use = fs_proxy_enter(w);
    take_reference(use.proxy, fs_handler_of(w), &handler);
    fs_proxy_leave(use);
    return handler;
}

/* The program's function runs with no lock held, since it may throw or jump. */
void fs_handler_call(const struct fs_win *w, int code)
{
    const struct fs_callback callback = callback_of(fs_handler_of(w));
    if (callback.language == FS_C) {
        ((MPI_Win_errhandler_function *)callback.function)(&(MPI_Win){w->handle}, &code, NULL,
                                                           NULL);
    } else if (callback.language == FS_FORTRAN) {
        ((void (*)(fs_fortran_int *, fs_fortran_int *))callback.function)(
            &(fs_fortran_int){fs_win_number(w->handle)}, &(fs_fortran_int){code});
    } else if (callback.language == FS_ADAPTED) {
        enum { KIND_WINDOW = 2 };
        ((void (*)(int, MPI_Win *, int *, void (*)(void)))callback.adapter)(
            KIND_WINDOW, &(MPI_Win){w->handle}, &code, callback.function);
    } else if (fs_handler_of(w) != MPI_ERRORS_RETURN) {
        const struct fs_proxy_use use = fs_proxy_enter(fs_win_of(w->handle));
        FS_NEXT(PMPI_Win_set_errhandler)(use.proxy, fs_handler_of(w));
        FS_NEXT(PMPI_Win_call_errhandler)(use.proxy, code);
        fs_proxy_leave(use);
    }
}

FS_ENTRY(Win_create_errhandler)
{
    const int status = FS_NEXT(PMPI_Win_create_errhandler)(function, handler);
    if (status == MPI_SUCCESS)
        fs_handler_note(*handler, (struct fs_callback){FS_C, (void (*)(void))function, 0, NULL});
    return status;
}

/* MPICH's C++ bindings make a handler through C's, and then say with this that it is theirs. */
FS_PUBLIC void MPII_Errhandler_set_cxx(MPI_Errhandler handler, void (*call)(void));
void MPII_Errhandler_set_cxx(MPI_Errhandler handler, void (*call)(void))
{
    FS_NEXT(MPII_Errhandler_set_cxx)(handler, call);
    void (*function)(void) = callback_of(handler).function;
    fs_handler_note(handler,
                    (struct fs_callback){function ? FS_ADAPTED : FS_UNSEEN, function, 0, call});
}
