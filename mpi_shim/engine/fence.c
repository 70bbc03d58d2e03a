/* Each member counts the fences that it has passed in its control block. Gates compare with that
 * count for remote origins. Loads and stores pass no gate, so node-mates wait for it themselves. */
#include "mpi_shim/engine/fence.h"

#include "mpi_shim/engine/cache/promise.h"
#include "mpi_shim/engine/remote/stream_sync.h"
#include "mpi_shim/runtime/report.h"

/* A null control block ends a list of these. */
struct fs_fence_mate {
    const struct fs_control *control;
    int peer;
};

struct wait {
    uint32_t fence;
    const struct fs_fence_mate *mate; /* the first that has not been seen to pass */
};

static struct fs_fence_mate *list_mates(const struct fs_window *window)
{
    struct fs_fence_mate *mates = fs_calloc(fs_node.size, sizeof *mates), *next = mates;
    for (int rank = 0; rank < window->size; rank++) {
        const struct fs_control *control = fs_member(window, rank).control;
        if (control && rank != window->rank)
            *next++ = (struct fs_fence_mate){control, fs_member_peer(window, rank)};
    }
    return mates;
}

static bool mates_have_passed(void *argument)
{
    struct wait *wait = argument;
    while (wait->mate->control && fs_has_passed_fence(wait->mate->control, wait->fence))
        wait->mate++;
    return !wait->mate->control;
}

static void explain(void *argument, struct fs_explanation *explanation)
{
    const struct wait *wait = argument;
    explanation->need = FS_NEEDS_SIGNALS;
    for (const struct fs_fence_mate *mate = wait->mate; mate->control; mate++)
        if (!fs_has_passed_fence(mate->control, wait->fence))
            fs_peer_set_add(&explanation->peers, mate->peer);
}

void fs_fence_pass(struct fs_window *common, const char *call)
{
    struct fs_engine_window *window = fs_engine_window(common);
    fs_promise_synchronize();
    fs_stream_pass_fence(window);
    struct wait wait = {window->control->fences, window->mates};
    if (!wait.mate)
        wait.mate = window->mates = list_mates(common);
    fs_await_explained(mates_have_passed, explain, &wait,
                       (struct fs_awaited){FS_WAIT_FENCE, -1, common->number, call});
    fs_promise_synchronize();
}
