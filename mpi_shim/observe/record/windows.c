/* Finds rows by their identities. */
#include "mpi_shim/observe/record/windows.h"

#include "mpi_shim/observe/record/caller.h"
#include "mpi_shim/observe/record/figures.h"
#include "mpi_shim/observe/record/site.h"
#include "mpi_shim/runtime/report.h"

#include <search.h>
#include <stdio.h>
#include <string.h>

/* Beyond this many rows, windows from one site share a row whatever their sizes. */
enum { MOST_SIZED_ROWS = FS_MOST_WINDOW_KINDS / 2 };

static void *by_identity; /* a search tree of the rows, each of which starts with its identity */
static int site_rows;     /* how many of those are for call sites */

static int window_kinds(void) { return fs_figures.header->window_rows - site_rows; }

static int compare_identities(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(struct fs_window_identity));
}

static int find_row(const struct fs_window_identity *identity)
{
    struct fs_window_row *const *found = tfind(identity, &by_identity, compare_identities);
    return found ? (int)(*found - fs_window_rows(fs_figures.header)) : FS_OTHER_WINDOWS;
}

static int add_row(const struct fs_window_identity *identity)
{
    struct fs_window_row *row = &fs_window_rows(fs_figures.header)[fs_figures.header->window_rows];
    row->identity = *identity;
    fs_tree_add(row, &by_identity, compare_identities);
    return fs_figures.header->window_rows++;
}

/* Counts one more window in the row for an identity, which is made if need be. */
static int join_row(const struct fs_window_identity *identity)
{
    int row = find_row(identity);
    if (row == FS_OTHER_WINDOWS && window_kinds() < FS_MOST_WINDOW_KINDS)
        row = add_row(identity);
    fs_window_rows(fs_figures.header)[row].windows++;
    return row;
}

int fs_window_row_new(int64_t size)
{
    struct fs_window_identity identity = {.size = size};
    fs_site_capture(&identity.site);
    pthread_mutex_lock(&fs_figures.lock);
    if (window_kinds() >= MOST_SIZED_ROWS && find_row(&identity) == FS_OTHER_WINDOWS)
        identity.size = FS_VARIOUS_SIZES;
    const int row = join_row(&identity);
    pthread_mutex_unlock(&fs_figures.lock);
    return row;
}

int fs_window_row_named(int row, const char *name)
{
    struct fs_window_identity identity = {0};
    snprintf(identity.name, sizeof identity.name, "%s", name);
    if (!*name)
        return row;
    struct fs_window_row *rows = fs_window_rows(fs_figures.header);
    const int named = join_row(&identity);
    /* What a window cost before it had its name goes with it, if no other window shares in that. */
    if (--rows[row].windows == 0) {
        const struct fs_window_row earlier = rows[row];
        rows[row] = (struct fs_window_row){.identity = earlier.identity};
        fs_window_row_add(&rows[named], &earlier);
    }
    return named;
}

/* The last row that call sites may have is for all that find no room, and has no site. */
int fs_call_site_row(void)
{
    struct fs_window_identity identity = {.size = FS_CALL_SITE};
    fs_site_capture(&identity.site);
    pthread_mutex_lock(&fs_figures.lock);
    fs_reduce_to_caller(&identity.site);
    int row = find_row(&identity);
    if (row == FS_OTHER_WINDOWS && site_rows >= FS_MOST_CALL_SITES - 1) {
        identity.site = (struct fs_site){0};
        row = find_row(&identity);
    }
    if (row == FS_OTHER_WINDOWS) {
        row = add_row(&identity);
        site_rows++;
    }
    pthread_mutex_unlock(&fs_figures.lock);
    return row;
}

static void keep(void *row) { (void)row; }

void fs_window_rows_free(void)
{
    tdestroy(by_identity, keep);
    by_identity = NULL;
    site_rows = 0;
    fs_callers_free();
}
