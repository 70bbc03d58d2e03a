#include "mpi_shim/observe/record/live_windows.h"

#include "mpi_shim/observe/record/figures.h"
#include "mpi_shim/runtime/report.h"

#include <search.h>

static void *by_number; /* a search tree */

static int compare_numbers(const void *a, const void *b)
{
    return fs_order(((const struct fs_window *)a)->number, ((const struct fs_window *)b)->number);
}

static void collect(void *live)
{
    struct fs_window *window = live;
    struct fs_window_row *row = &fs_window_rows(fs_figures.header)[window->profile_row];
    row->cache_hits += atomic_exchange(&window->cache.hits, 0);
    row->cache_bytes_saved += atomic_exchange(&window->cache.bytes_saved, 0);
}

void fs_live_window_add(struct fs_window *window)
{
    pthread_mutex_lock(&fs_figures.lock);
    fs_tree_add(window, &by_number, compare_numbers);
    pthread_mutex_unlock(&fs_figures.lock);
}

void fs_live_window_remove(struct fs_window *window)
{
    pthread_mutex_lock(&fs_figures.lock);
    collect(window);
    tdelete(window, &by_number, compare_numbers);
    pthread_mutex_unlock(&fs_figures.lock);
}

void fs_live_windows_clear(void)
{
    pthread_mutex_lock(&fs_figures.lock);
    tdestroy(by_number, collect);
    by_number = NULL;
    pthread_mutex_unlock(&fs_figures.lock);
}

int fs_live_window_row(int number)
{
    pthread_mutex_lock(&fs_figures.lock);
    struct fs_window *const *found =
        tfind(&(struct fs_window){.number = number}, &by_number, compare_numbers);
    const int row = found ? (*found)->profile_row : FS_NO_WINDOW;
    pthread_mutex_unlock(&fs_figures.lock);
    return row;
}

static void collect_at_node(const void *node, VISIT visit, int depth)
{
    (void)depth;
    if (visit == postorder || visit == leaf)
        collect(*(void *const *)node);
}

void fs_live_windows_collect(void) { twalk(by_number, collect_at_node); }
