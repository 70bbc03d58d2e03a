/* Builds the windows that the fuzzer aims at, and resets the engine between inputs. */
#include "tests/fuzz/stage.h"

#include "mpi_shim/engine/memory/regions.h"
#include "mpi_shim/engine/remote/credit.h"
#include "mpi_shim/engine/remote/fetch.h"
#include "mpi_shim/engine/remote/gates.h"
#include "mpi_shim/engine/remote/pending.h"
#include "mpi_shim/engine/remote/posts.h"
#include "mpi_shim/engine/remote/rdma/keys.h"
#include "mpi_shim/engine/remote/rdma/registry.h"
#include "mpi_shim/engine/remote/reply.h"
#include "mpi_shim/engine/remote/serve.h"
#include "tests/fuzz/mock_wire.h"

#include <assert.h>
#include <sanitizer/asan_interface.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* A dynamic window's addresses are on the wire, so a saved input needs them to be the same. */
enum { START = 1 << 28, SPACING = 1 << 24, PLOTS = WINDOWS + RESULT_SHAPES };
enum { GAP = 40, ROW = 24, ROWS = RESULT_BYTES / ROW };
enum { CONTROL_BYTES = sizeof(struct fs_control) + (FS_SIGNAL_POST + 1) * sizeof(atomic_int) };

struct fs_engine_window windows[WINDOWS];
int64_t attached;

static struct fs_layout shapes[RESULT_SHAPES];
static char *results[RESULT_SHAPES];

/* Poisoned memory that starts a little before a boundary between stripe locks. */
static char *plot(int number)
{
    char *start = fs_at(NULL, START + (number + 1) * SPACING);
    assert(mprotect(start, 2 * FS_STRIPE_BYTES, PROT_READ | PROT_WRITE) == 0);
    ASAN_POISON_MEMORY_REGION(start, 2 * FS_STRIPE_BYTES);
    return start + FS_STRIPE_BYTES - 256;
}

static void attach(int64_t offset, int64_t size)
{
    assert(fs_regions_attach(&windows[DYNAMIC].common, fs_at(NULL, attached + offset), size));
    ASAN_UNPOISON_MEMORY_REGION(fs_at(NULL, attached + offset), size);
}

static void build_window(int number)
{
    struct fs_engine_window *window = &windows[number];
    window->common = (struct fs_window){.size = 1, .memory = FS_GIVEN};
    window->own.control = -1;
    if (number != WITHOUT_EPOCHS) {
        assert(posix_memalign((void **)&window->control, 64, CONTROL_BYTES) == 0);
        memset(window->control, 0, CONTROL_BYTES);
    }
    if (number == DYNAMIC) {
        window->common.memory = FS_DYNAMIC;
        attached = (intptr_t)plot(number);
        attach(0, 64);
        attach(64, WINDOW_BYTES - 64);
        attach(128, 0);
        attach(2048 + GAP, 100);
    } else {
        window->own.base = (intptr_t)plot(number);
        window->own.size = WINDOW_BYTES;
        ASAN_UNPOISON_MEMORY_REGION((void *)window->own.base, WINDOW_BYTES);
    }
    fs_expose(window);
    window->common.members.column[FS_WINDOW_ID].least = window->own.id;
    window->has_members = true;
}

static void build_results(void)
{
    static const fs_offset offsets[ROWS] = {3 * GAP, 0, 2 * GAP, GAP};
    fs_layout_contiguous(&shapes[0], RESULT_BYTES);
    fs_layout_strided(&shapes[1], (int[]){GAP}, (int[]){ROW, ROWS}, 1);
    fs_layout_list(&shapes[2], offsets, NULL, ROW, ROWS);
    for (int shape = 0; shape < RESULT_SHAPES; shape++) {
        results[shape] = plot(WINDOWS + shape);
        for (int row = 0; row < ROWS; row++)
            ASAN_UNPOISON_MEMORY_REGION(results[shape] + row * (shape ? GAP : ROW), ROW);
    }
}

void stage_build(void)
{
    static struct fs_arena_header header;
    mock_start();
    fs_node = (struct fs_node){.arenas = (char *)&header, .size = 1};
    assert(mmap((void *)START, (PLOTS + 2) * SPACING, PROT_NONE,
                MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0) == (void *)START);
    for (int number = 0; number < WINDOWS; number++)
        build_window(number);
    build_results();
}

void stage_give_result(struct fs_transfer *transfer, int shape)
{
    transfer->result = results[shape];
    transfer->result_layout = &shapes[shape];
}

struct fs_peer *stage_begin(void)
{
    static struct fs_lock_wait waits[LOCK_WAITS];
    fs_peers_start(1);
    fs_credit_start(1);
    struct fs_peer *peer = fs_peer(0);
    for (int token = 0; token < LOCK_WAITS; token++) {
        waits[token] = (struct fs_lock_wait){.token = token};
        LIST_INSERT_HEAD(&peer->lock_waits, &waits[token], link);
    }
    return peer;
}

/* Unlocks may have been forged, so every place that the queue has given out is tried, with
 * nobody inside. */
static void drain_lock(struct fs_control *control)
{
    const uint64_t reader = UINT64_C(1) << 32, requested = control->requested;
    for (uint64_t writers = 0; writers <= requested % reader; writers++)
        for (uint64_t readers = 0; readers <= requested / reader; readers++) {
            control->released = writers + readers * reader;
            control->occupants = 0;
            fs_serve_deferred();
        }
    control->requested = 0;
    control->released = 0;
    control->occupants = 0;
}

static void drain_fetches(struct fs_peer *peer)
{
    struct {
        struct fs_wire_header header;
        struct fs_wire_answer answer;
    } reply = {.answer.kind = FS_WIRE_NO_DATA};
    while (fs_fetch_oldest(peer) != FS_LATEST) {
        reply.answer.value = RESULT_BYTES;
        while (!fs_fetch_take_reply(
            peer, &(struct fs_message){(char *)&reply, .head_bytes = sizeof reply}))
            assert(--reply.answer.value > 0);
    }
}

void stage_end(struct fs_peer *peer)
{
    mock_has_room = true;
    fs_gates_stop();
    windows[WITH_EPOCHS].control->fences = 0;
    drain_lock(windows[WITH_EPOCHS].control);
    drain_lock(windows[DYNAMIC].control);
    fs_reply_send(peer);
    drain_fetches(peer);
    mock_discard_sent();
    fs_exposed_visit(fs_keys_drop_window);
    fs_exposed_visit(fs_registry_drop_window);
    fs_exposed_visit(fs_posts_drop_window);
    fs_peers_stop();
    assert(fs_pending_bytes == 0 && mock_buffers_out == 0);
}
