/* No seed leaves a fixed window, so a fault in those checks is the fuzzer's own to find. */
#include "mpi_shim/engine/remote/batch.h"
#include "mpi_shim/engine/remote/send.h"
#include "tests/fuzz/mock_wire.h"
#include "tests/fuzz/stage.h"
#include "tests/fuzz/steps.h"

#include <assert.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

static const char *seed_folder;
static FILE *file;
static struct fs_peer *peer;
static fs_ticket ticket;
static char local[WINDOW_BYTES];

static void record(struct step step, const void *message)
{
    fwrite(&step, sizeof step, 1, file);
    fwrite(message, 1, step.bytes, file);
}

static void play(struct step step, const void *message)
{
    record(step, message);
    assert(take_step(peer, step, message));
}

static void begin(void)
{
    static int number;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/seed-%d", seed_folder, number++);
    file = fopen(path, "wb");
    assert(file);
    peer = stage_begin();
    ticket = 0;
}

/* Passes messages to and fro until none is left. */
static void end(void)
{
    peer->to_ask = peer->issued;
    fs_send_advance(peer);
    for (struct fs_buffer *sent; (sent = mock_next_sent()); free(sent)) {
        play((struct step){sent->lane == FS_BATCHES ? STEP_BATCH : STEP_REPLY, 0, sent->used},
             sent->data);
        if (peer->in_bulk || peer->lock_deferred || peer->held)
            play((struct step){STEP_POLL, 0, 0}, "");
        fs_send_advance(peer);
    }
    assert(peer->acknowledged.ticket == ticket && fclose(file) == 0);
    stage_end(peer);
}

static void issue(int window, struct fs_transfer transfer, int flags)
{
    static int shape;
    struct fs_layout flat;
    fs_layout_contiguous(&flat, transfer.target->size);
    transfer.displacement += window == DYNAMIC ? attached : 0;
    transfer.source = transfer.operand = transfer.result = local;
    transfer.source_layout = transfer.result_layout = &flat;
    if (fs_has_result(transfer.action) && flat.size == RESULT_BYTES) {
        shape = (shape + 1) % RESULT_SHAPES;
        stage_give_result(&transfer, shape);
        record((struct step){STEP_EXPECT, shape, 0}, "");
    }
    const unsigned ways = FS_ASK_FOR_KEY | (flat.size == WINDOW_BYTES ? FS_BY_BULK : 0);
    fs_send_transfer(peer, &windows[window].common, &transfer, ++ticket, ways, flags);
    if (peer->key_wanted_for)
        record((struct step){STEP_ASK_KEY, window, 0}, "");
}

static void issue_alone(int window, struct fs_transfer transfer)
{
    begin();
    issue(window, transfer, 0);
    end();
}

static void transfers(int window, int64_t displacement, const struct fs_layout *target)
{
    static const struct fs_transfer kinds[] = {
        {.action = FS_PUT, .op = FS_REPLACE, .element = FS_OPAQUE},
        {.action = FS_GET, .op = FS_NO_OP, .element = FS_OPAQUE},
        {.action = FS_ACCUMULATE, .op = FS_SUM, .element = FS_DOUBLE},
        {.action = FS_FETCH, .op = FS_MAXLOC, .element = FS_DOUBLE_INT},
        {.action = FS_FETCH, .op = FS_COMPARE_SWAP, .element = FS_INT32},
    };
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++) {
        struct fs_transfer transfer = kinds[i];
        transfer.displacement = displacement;
        transfer.target = target;
        issue_alone(window, transfer);
    }
}

static void send_record(enum fs_wire_kind kind, int op, int run, int flags)
{
    const struct fs_wire_record wire = {.kind = kind,
                                        .op = op,
                                        .flags = flags,
                                        .window_id = windows[WITH_EPOCHS].own.id,
                                        .run = run};
    fs_send_record(peer, &wire, ++ticket);
}

/* The second lock has to wait for the first, so its guarded records are skipped. */
static void epochs(const struct fs_layout *target)
{
    begin();
    send_record(FS_WIRE_LOCK, FS_EXCLUSIVE, 0, 0);
    send_record(FS_WIRE_LOCK, FS_SHARED, 1, 0);
    issue(WITH_EPOCHS, (struct fs_transfer){FS_GET, FS_NO_OP, .target = target}, FS_WIRE_GUARDED);
    send_record(FS_WIRE_UNLOCK, FS_SHARED, 0, FS_WIRE_GUARDED);
    send_record(FS_WIRE_UNLOCK, FS_EXCLUSIVE, 0, 0);
    send_record(FS_WIRE_SIGNAL, 0, FS_SIGNAL_POST, 0);
    send_record(FS_WIRE_REVOKE, 0, 0, 0);
    end();
}

/* A put that is held at two gates in turn. */
static void gates(const struct fs_layout *target)
{
    begin();
    send_record(FS_WIRE_GATE_QUERY, FS_GATE_FENCE, 1, 0);
    send_record(FS_WIRE_GATE, FS_GATE_FENCE, 1, 0);
    send_record(FS_WIRE_GATE, FS_GATE_POST, 0, 0);
    issue(WITH_EPOCHS, (struct fs_transfer){FS_PUT, FS_REPLACE, .target = target}, 0);
    end();
}

static void ignore_arrival(struct fs_arrival *arrival, const char *data, int64_t bytes,
                           bool is_last)
{
    (void)arrival, (void)data, (void)bytes, (void)is_last;
}

/* A get whose result is guessed, and a check of rows that the window has as zeros. */
static void cached_reads(const struct fs_layout *target)
{
    static const char zeros[RESULT_BYTES];
    static char memory[10 * FS_LINE_BYTES] __attribute__((aligned(4096)));
    struct fs_window *window = &windows[WITH_EPOCHS].common;
    const struct fs_strip line = fs_strip_flat(NULL, FS_LINE_BYTES);
    fs_lines_start(memory, sizeof memory, 0);
    fs_lines_write(fs_line_name_of(window, 0, 0), 0, &line, FS_NO_STAMP,
                   memory + 5 * FS_LINE_BYTES);
    begin();
    struct fs_transfer get = {FS_GET, FS_NO_OP, .target = target};
    stage_give_result(&get, 0);
    record((struct step){STEP_EXPECT, 0, 0}, "");
    fs_send_guess(peer, window, &get, ++ticket, &(struct fs_arrival){ignore_arrival, 0});
    const struct fs_wire_record check = {FS_WIRE_CHECK, .window_id = windows[WITH_EPOCHS].own.id,
                                         .offset = 8, .run = RESULT_BYTES / 2, .count = 2};
    fs_send_check(peer, check, (struct fs_wire_check){100, fs_line_hash(zeros, sizeof zeros)},
                  ++ticket);
    end();
}

void write_seeds(const char *folder)
{
    seed_folder = folder;
    struct fs_layout layouts[4], large;
    fs_layout_contiguous(&layouts[0], RESULT_BYTES);
    fs_layout_strided(&layouts[1], (int[]){50}, (int[]){RESULT_BYTES / 4, 4}, 1);
    fs_layout_strided(&layouts[2], (int[]){-48}, (int[]){RESULT_BYTES / 2, 2}, 1);
    fs_layout_list(&layouts[3], (const fs_offset[]){60, 0, 100, 30}, NULL, RESULT_BYTES / 4, 4);
    cached_reads(&layouts[1]);
    for (int i = 0; i < 4; i++) {
        transfers(WITH_EPOCHS, 200, &layouts[i]);
        transfers(WITHOUT_EPOCHS, WINDOW_BYTES - layouts[i].high, &layouts[i]);
        transfers(DYNAMIC, 48, &layouts[i]);
    }
    transfers(DYNAMIC, WINDOW_BYTES - 50, &layouts[1]);
    fs_layout_contiguous(&large, WINDOW_BYTES);
    issue_alone(WITH_EPOCHS, (struct fs_transfer){FS_PUT, FS_REPLACE, .target = &large});
    issue_alone(WITH_EPOCHS, (struct fs_transfer){FS_GET, FS_NO_OP, .target = &large});
    epochs(&layouts[1]);
    gates(&layouts[1]);
}
