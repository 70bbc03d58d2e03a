/* A search tree of counts, by rank. */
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

static struct posts *find(void *const *tree, int rank)
{
    struct posts **found = tfind(&(struct posts){.rank = rank}, tree, by_rank);
    return found ? *found : NULL;
}

void fs_posts_add(void **tree, int rank)
{
    struct posts *posts = find(tree, rank);
    if (!posts) {
        posts = fs_calloc(1, sizeof *posts);
        posts->rank = rank;
        fs_tree_add(posts, tree, by_rank);
    }
    posts->count++;
}

int fs_posts_count(void *const *tree, int rank)
{
    const struct posts *posts = find(tree, rank);
    return posts ? posts->count : 0;
}

bool fs_posts_collect(void **tree, int rank, int count)
{
    struct posts *posts = find(tree, rank);
    if (!posts || posts->count < count)
        return false;
    if ((posts->count -= count) == 0) {
        tdelete(posts, tree, by_rank);
        free(posts);
    }
    return true;
}

void fs_posts_drop_window(struct fs_engine_window *window)
{
    tdestroy(window->received_posts, free);
    tdestroy(window->own_posts, free);
    window->received_posts = window->own_posts = NULL;
}
