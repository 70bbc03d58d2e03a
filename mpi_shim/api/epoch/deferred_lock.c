/* Each thread's record of its deferred lock. */
#include "mpi_shim/api/epoch/deferred_lock.h"

atomic_int fs_deferred_locks;

static _Thread_local struct fs_deferred_lock deferred;
static pthread_key_t thread_exit;

static void clear_at_exit(void *unused)
{
    (void)unused;
    fs_deferred_lock_clear();
}

static void create_key(void) { pthread_key_create(&thread_exit, clear_at_exit); }

const struct fs_deferred_lock *fs_deferred_lock(void) { return &deferred; }

void fs_deferred_lock_set(struct fs_win *w, int rank, uint8_t epoch)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_key);
    pthread_setspecific(thread_exit, &deferred);
    w->references++;
    if (rank != FS_ALL_RANKS)
        fs_deferred_locks++;
    deferred = (struct fs_deferred_lock){w, rank, epoch};
}

void fs_deferred_lock_clear(void)
{
    if (!deferred.w)
        return;
    if (deferred.rank != FS_ALL_RANKS)
        fs_deferred_locks--;
    fs_win_release(deferred.w);
    deferred.w = NULL;
}
