/* The library does not know of the shim's attributes, and would reuse a freed keyval that some of
 * them still have. So it is told only when the last reference goes. */
#include "mpi_shim/api/handle/keyvals.h"

#include "mpi_shim/api/handle/proxy.h"
#include "mpi_shim/runtime/report.h"
#include "strided/layout.h"

#include <search.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *keyvals;

static int by_key(const void *a, const void *b)
{
    return fs_order(*(const int *)a, *(const int *)b);
}

static struct fs_keyval *find(int key)
{
    struct fs_keyval **found = tfind(&key, &keyvals, by_key);
    return found ? *found : NULL;
}

static struct fs_keyval *find_or_add(int key)
{
    struct fs_keyval *keyval = find(key);
    if (keyval)
        return keyval;
    keyval = fs_calloc(1, sizeof *keyval);
    *keyval = (struct fs_keyval){.key = key, .references = 1};
    return fs_tree_add(keyval, &keyvals, by_key);
}

void fs_keyval_note(int key, struct fs_callback delete)
{
    pthread_mutex_lock(&lock);
    find_or_add(key)->delete = delete;
    pthread_mutex_unlock(&lock);
}

static struct fs_keyval *hold(int key, struct fs_keyval *(*look_up)(int key))
{
    pthread_mutex_lock(&lock);
    struct fs_keyval *keyval = look_up(key);
    if (keyval)
        keyval->references++;
    pthread_mutex_unlock(&lock);
    return keyval;
}

/* Only the library can say whether it has made one past the shim. A new window has a value for
 * the predefined ones alone. */
static bool is_unseen_keyval(struct fs_win *w, int key)
{
    void *value;
    int found = false;
    const struct fs_proxy_use use = fs_proxy_enter(w);
    const int status = FS_NEXT(PMPI_Win_get_attr)(use.proxy, key, &value, &found);
    fs_proxy_leave(use);
    return status == MPI_SUCCESS && !found;
}

struct fs_keyval *fs_keyval_hold(struct fs_win *w, int key)
{
    struct fs_keyval *keyval = hold(key, find);
    return keyval || !is_unseen_keyval(w, key) ? keyval : hold(key, find_or_add);
}

/* MPICH lets a program free a keyval again while attributes have it, so that drops nothing. */
static bool release_key(int key, bool by_program)
{
    pthread_mutex_lock(&lock);
    struct fs_keyval *keyval = find(key);
    const bool drops = keyval && !(by_program && keyval->is_freed);
    if (keyval)
        keyval->is_freed |= by_program;
    const bool is_last = drops && --keyval->references == 0;
    if (is_last)
        tdelete(keyval, &keyvals, by_key);
    pthread_mutex_unlock(&lock);
    const bool is_known = keyval;
    if (is_last) {
        free(keyval);
        FS_NEXT(PMPI_Win_free_keyval)(&key);
    }
    return is_known;
}

void fs_keyval_release(struct fs_keyval *keyval) { release_key(keyval->key, false); }

FS_ENTRY(Win_create_keyval)
{
    const int status = FS_NEXT(PMPI_Win_create_keyval)(copy, delete, key, extra);
    if (status == MPI_SUCCESS)
        fs_keyval_note(*key,
                       (struct fs_callback){FS_C, (void (*)(void)) delete, (MPI_Aint)extra, NULL});
    return status;
}

FS_ENTRY(Win_free_keyval)
{
    if (!key || !release_key(*key, true))
        return FS_PASS(Win_free_keyval);
    *key = MPI_KEYVAL_INVALID;
    return MPI_SUCCESS;
}

/* MPICH's bindings for other languages make a keyval through C's, and then say with this that its
 * callbacks are not C functions. */
FS_PUBLIC void MPII_Keyval_set_proxy(int key, void (*copy)(void), void (*delete)(void));
void MPII_Keyval_set_proxy(int key, void (*copy)(void), void (*delete)(void))
{
    FS_NEXT(MPII_Keyval_set_proxy)(key, copy, delete);
    pthread_mutex_lock(&lock);
    struct fs_keyval *keyval = find(key);
    if (keyval) {
        keyval->delete.language = FS_ADAPTED;
        keyval->delete.adapter = delete;
    }
    pthread_mutex_unlock(&lock);
}
