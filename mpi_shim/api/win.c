/* Carriers, and the table of their handles. */
#include "mpi_shim/api/win.h"

#include "mpi_shim/api/carrier.h"
#include "mpi_shim/runtime/report.h"
#include "mpi_shim/runtime/settings.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

struct fs_win_slot *_Atomic fs_win_slots[FS_WIN_BUCKETS];

/* Keeps collectives on `self` apart, and a handle from being reused before its slot is empty. It is
 * recursive because an attribute's callback may free another window. */
static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static MPI_Comm self;

#ifdef OPEN_MPI

/* Open MPI's `osc` parameter as its files set it: a string to be freed, or null.
 *
 * Only the library knows which files those are. MPI_T would tell, but loads every component first,
 * which takes longer than the rest of MPI_Init. So this calls the layer beneath MPI_T, whose
 * headers are not installed, in the releases where its interface is known. That layer is left
 * running: MPI_Init would start it next, and it cannot safely be started twice over. */
static char *osc_from_files(void)
{
    enum { STRING = 5, SETTABLE = 4, SECOND_LEVEL = 1, SAME_ON_ALL_RANKS = 6 };
    int (*start)(int *argc, char ***argv) = dlsym(RTLD_DEFAULT, "opal_init_util");
    int (*declare)(const char *project, const char *framework, const char *component,
                   const char *name, const char *help, int type, void *values, int binding,
                   int flags, int level, int scope, void *storage) =
        dlsym(RTLD_DEFAULT, "mca_base_var_register");
    int (*withdraw)(int index) = dlsym(RTLD_DEFAULT, "mca_base_var_deregister");
    if (OMPI_MAJOR_VERSION < 4 || OMPI_MAJOR_VERSION > 5 || !start || !declare || !withdraw ||
        start(NULL, NULL) != 0)
        return NULL;
    char *value = NULL;
    const int index = declare("ompi", "osc", NULL, NULL, "The one-sided components to use", STRING,
                              NULL, 0, SETTABLE, SECOND_LEVEL, SAME_ON_ALL_RANKS, &value);
    if (index < 0)
        return NULL;
    char *copy = value ? strdup(value) : NULL;
    withdraw(index);
    return copy;
}

/* A selection lists the components to use or, after a "^", those not to. Returns one that allows sm
 * and is otherwise the same, to be freed, or null if this one allows it already. */
static char *selection_with_sm(const char *selection)
{
    const bool excludes = *selection == '^';
    char *changed = fs_calloc(strlen(selection) + sizeof ",sm", 1), *end = changed;
    bool names_sm = false;
    for (const char *name = selection; *(name += strspn(name, "^,"));) {
        const size_t length = strcspn(name, ",");
        if (length == strlen("sm") && strncmp(name, "sm", length) == 0) {
            names_sm = true;
        } else {
            end = stpcpy(end, end > changed ? "," : excludes ? "^" : "");
            end = mempcpy(end, name, length);
        }
        name += length;
    }
    if (excludes && names_sm)
        return changed;
    if (!excludes && !names_sm && end > changed) {
        memcpy(end, ",sm", sizeof ",sm");
        return changed;
    }
    free(changed);
    return NULL;
}

/* Only osc/sm is sure to make a carrier, and sites on Ethernet select osc/pt2pt alone. The
 * environment takes precedence over the files, so the amended selection goes there. */
void fs_carriers_allow(void)
{
    static const char variable[] = "OMPI_MCA_osc";
    if (fs_settings_peek().backend == FS_BACKEND_NATIVE)
        return;
    const char *from_environment = getenv(variable);
    char *selection = from_environment ? strdup(from_environment) : osc_from_files();
    char *amended = selection ? selection_with_sm(selection) : NULL;
    if (amended)
        setenv(variable, amended, true);
    free(amended);
    free(selection);
}

#else

/* Other libraries have one implementation of windows, which is always there. */
void fs_carriers_allow(void) {}

#endif

void fs_carriers_start(void)
{
    PMPI_Comm_split(MPI_COMM_SELF, 0, 0, &self);
    PMPI_Comm_set_errhandler(self, MPI_ERRORS_RETURN);
}

/* Later calls on a window that was never freed go to the library, which says that they are late. */
void fs_carriers_stop(void)
{
    for (int bucket = 0; bucket < FS_WIN_BUCKETS; bucket++)
        for (struct fs_win_slot *slot = fs_win_slots[bucket]; slot; slot = slot->next)
            slot->handle = MPI_WIN_NULL;
    PMPI_Comm_free(&self);
}

static struct fs_win_slot *slot_holding(MPI_Win handle, const struct fs_win *w)
{
    struct fs_win_slot *slot = *fs_win_bucket(handle);
    while (slot && slot->win != w)
        slot = slot->next;
    return slot;
}

static void enter(struct fs_win *w)
{
    struct fs_win_slot *slot = slot_holding(w->handle, NULL);
    if (!slot) {
        slot = fs_calloc(1, sizeof *slot);
        slot->next = *fs_win_bucket(w->handle);
        slot->handle = MPI_WIN_NULL;
        *fs_win_bucket(w->handle) = slot;
    }
    slot->win = w;
    slot->handle = w->handle;
}

int fs_carrier_acquire(struct fs_win *w)
{
    pthread_mutex_lock(&lock);
    /* The kind that each library can make with no network and no shared-memory file. */
#ifdef OPEN_MPI
    void *base;
    const int status = FS_NEXT(PMPI_Win_allocate)(0, 1, MPI_INFO_NULL, self, &base, &w->handle);
#else
    const int status = FS_NEXT(PMPI_Win_create)(NULL, 0, 1, MPI_INFO_NULL, self, &w->handle);
#endif
    if (status == MPI_SUCCESS) {
        PMPI_Win_set_errhandler(w->handle, MPI_ERRORS_ARE_FATAL);
        PMPI_Win_set_name(w->handle, "");
        enter(w);
    }
    pthread_mutex_unlock(&lock);
    return status;
}

int fs_carrier_release(struct fs_win *w)
{
    pthread_mutex_lock(&lock);
    struct fs_win_slot *slot = slot_holding(w->handle, w);
    MPI_Win handle = w->handle;
    const int status = FS_NEXT(PMPI_Win_free)(&handle);
    slot->handle = MPI_WIN_NULL;
    slot->win = NULL;
    pthread_mutex_unlock(&lock);
    return status;
}
