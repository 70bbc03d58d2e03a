/* The libFuzzer target for the decoders of batches and replies. */
#include "mpi_shim/engine/remote/fetch.h"
#include "mpi_shim/engine/remote/gates.h"
#include "mpi_shim/engine/remote/posts.h"
#include "mpi_shim/engine/remote/serve.h"
#include "tests/fuzz/mock_wire.h"
#include "tests/fuzz/stage.h"
#include "tests/fuzz/steps.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void expect_results(struct fs_peer *peer, int argument)
{
    static const enum fs_element elements[] = {FS_OPAQUE, FS_INT32, FS_DOUBLE_INT, FS_SHORT_INT};
    struct fs_layout target;
    fs_layout_contiguous(&target, RESULT_BYTES);
    struct fs_transfer transfer = {
        .action = FS_FETCH, .element = elements[argument / RESULT_SHAPES % 4], .target = &target};
    stage_give_result(&transfer, argument % RESULT_SHAPES);
    fs_fetch_expect(peer, &transfer, 1, NULL);
}

static bool accepted;

static bool serve(struct fs_peer *peer, const struct fs_message *message)
{
    if (!accepted || !fs_serve_is_ready(peer))
        return false;
    accepted = fs_serve_batch(peer, message);
    return true;
}

/* The window's owner posts, and passes a fence. */
static void open_gates(void)
{
    fs_posts_add(&windows[WITH_EPOCHS].own_posts, 0);
    windows[WITH_EPOCHS].control->fences++;
    fs_gates_release(serve);
}

bool take_step(struct fs_peer *peer, struct step step, const void *message)
{
    /* A copy of the exact size, so that reading past its end is caught. */
    const int misalignment = step.argument % 8; /* UCX hands messages over at any address */
    char *block = malloc(misalignment + step.bytes);
    char *copy = memcpy(block + misalignment, message, step.bytes);
    const int64_t head_bytes = fs_min(step.bytes, step.argument / 8 * 8);
    const struct fs_message arrived = {copy, head_bytes, copy + head_bytes,
                                       step.bytes - head_bytes};
    accepted = true;
    switch (step.kind % STEP_KINDS) {
    case STEP_BATCH:
        if (!fs_gates_hold(peer, &arrived))
            serve(peer, &arrived);
        break;
    case STEP_REPLY:
        accepted = fs_fetch_take_reply(peer, &arrived);
        break;
    case STEP_EXPECT:
        expect_results(peer, step.argument);
        break;
    case STEP_ASK_KEY:
        peer->key_wanted_for = &windows[step.argument % WINDOWS];
        break;
    default:
        mock_has_room = step.argument % 2 == 0;
        fs_serve_deferred();
        open_gates();
    }
    free(block);
    return accepted;
}

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    (void)argc, (void)argv;
    stage_build();
    const char *folder = getenv("TEST_SEEDS_TO");
    if (folder)
        write_seeds(folder);
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct fs_peer *peer = stage_begin();
    struct step step;
    for (size_t at = sizeof step; at <= size; at += step.bytes + sizeof step) {
        memcpy(&step, data + at - sizeof step, sizeof step);
        step.bytes = (uint16_t)fs_min(step.bytes, (int64_t)(size - at));
        if (!take_step(peer, step, data + at))
            break;
    }
    stage_end(peer);
    return 0;
}
