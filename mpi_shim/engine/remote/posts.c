/* Each window has a search tree of counts, by rank. */
#include "mpi_shim/engine/remote/posts.h"

#include "mpi_shim/runtime/report.h"

#include <search.h>
#include <stdlib.h>

struct posts {
    int rank, count;
};

static int by_rank(const void *a, const void *b)
{
    return ((const struct posts *)a)->rank - ((const struct posts *)b)->rank;
}

static struct posts *find(const struct fs_engine_window *window, int rank)
{
    struct posts **found = tfind(&(struct posts){.rank = rank}, &window->posts, by_rank);
    return found ? *found : NULL;
}

void fs_posts_add(struct fs_engine_window *window, int rank)
{
    struct posts *posts = find(window, rank);
    if (!posts) {
        posts = fs_calloc(1, sizeof *posts);
        posts->rank = rank;
        if (!tsearch(posts, &window->posts, by_rank))
            fs_die("out of memory for a signal of MPI_Win_post; check `ulimit -v`");
    }
    posts->count++;
}

bool fs_posts_collect(struct fs_engine_window *window, int rank, int count)
{
    struct posts *posts = find(window, rank);
    if (!posts || posts->count < count)
        return false;
    if ((posts->count -= count) == 0) {
        tdelete(posts, &window->posts, by_rank);
        free(posts);
    }
    return true;
}

void fs_posts_drop_window(struct fs_engine_window *window)
{
    tdestroy(window->posts, free);
    window->posts = NULL;
}
