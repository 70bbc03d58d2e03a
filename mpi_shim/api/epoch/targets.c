/* Pages and mapped ranks are only ever added, so readers take no lock. */
#include "mpi_shim/api/epoch/targets.h"

#include "mpi_shim/runtime/report.h"
#include "strided/layout.h"

#include <stdlib.h>

static int pages_of(const struct fs_targets *targets)
{
    return (targets->count - 1) / FS_TARGETS_PER_PAGE + 1;
}

void fs_targets_start(struct fs_targets *targets, int own, int count, bool all_mapped)
{
    *targets = (struct fs_targets){.count = count, .last_locked = -1};
    targets->pages = fs_calloc(pages_of(targets), sizeof *targets->pages);
    for (int rank = count - 1; all_mapped && rank >= 0; rank--)
        fs_targets_map(targets, rank);
    fs_targets_map(targets, own);
}

void fs_targets_free(struct fs_targets *targets)
{
    for (int page = 0; page < pages_of(targets); page++)
        free(targets->pages[page]);
    free((void *)targets->pages);
    for (struct fs_mapped_rank *mapped; (mapped = targets->mapped); free(mapped))
        targets->mapped = mapped->next;
}

struct fs_target *fs_targets_add_page(struct fs_targets *targets, int rank)
{
    struct fs_target *page = fs_calloc(fs_min(targets->count, FS_TARGETS_PER_PAGE), sizeof *page);
    struct fs_target *earlier = NULL;
    if (atomic_compare_exchange_strong(&targets->pages[rank / FS_TARGETS_PER_PAGE], &earlier, page))
        return page;
    free(page);
    return earlier;
}

bool fs_targets_map(struct fs_targets *targets, int rank)
{
    if (atomic_exchange(&fs_target(targets, rank)->mapped, true))
        return false;
    struct fs_mapped_rank *added = fs_calloc(1, sizeof *added);
    added->rank = rank;
    for (struct fs_mapped_rank *_Atomic *link = &targets->mapped;;) {
        struct fs_mapped_rank *next = *link;
        added->next = next;
        if (next && next->rank < rank)
            link = &next->next;
        else if (atomic_compare_exchange_strong(link, &next, added))
            return true;
    }
}

void fs_targets_note_locked(struct fs_targets *targets, int rank)
{
    struct fs_target *target = fs_target(targets, rank);
    target->next_locked = atomic_exchange(&targets->last_locked, rank);
}
