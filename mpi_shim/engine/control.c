#include "mpi_shim/engine/control.h"

#include "mpi_shim/runtime/clock.h"

enum { WRITER = 1, JOINER = 2 };

/* Doubles each time that it runs out, so a writer gets in however long the others' epochs are. */
static const int64_t PATIENCE = 10 * FS_MILLISECOND;
enum { MOST_DOUBLINGS = 20 };

static uint64_t weight(enum fs_lock_mode mode)
{
    return mode == FS_EXCLUSIVE ? 1 : UINT64_C(1) << 32;
}

struct fs_turn fs_lock_request(struct fs_control *control, enum fs_lock_mode mode)
{
    struct fs_turn turn = {control, mode, 0, 0};
    if (mode != FS_JOINING) {
        turn.place = atomic_fetch_add(&control->requested, weight(mode));
        return turn;
    }
    turn.place = control->requested;
    if ((uint32_t)turn.place != (uint32_t)control->released)
        turn.deadline = fs_now() + (PATIENCE << fs_min(control->passes, MOST_DOUBLINGS));
    else
        control->gate += JOINER;
    return turn;
}

/* A writer waits for everyone ahead of it, and a reader for the writers ahead of it. */
bool fs_lock_take(struct fs_turn *turn)
{
    struct fs_control *control = turn->control;
    const uint64_t released = control->released;
    const bool no_writer_ahead = (int32_t)((uint32_t)released - (uint32_t)turn->place) >= 0;
    if (turn->mode == FS_SHARED)
        return no_writer_ahead;
    if (turn->mode == FS_EXCLUSIVE) {
        unsigned empty = 0;
        if (released != turn->place ||
            !atomic_compare_exchange_strong(&control->gate, &empty, WRITER))
            return false;
        atomic_store_explicit(&control->passes, 0, memory_order_relaxed);
        return true;
    }
    if (turn->deadline && (no_writer_ahead || fs_now() > turn->deadline)) {
        control->passes += !no_writer_ahead;
        turn->deadline = 0;
        control->gate += JOINER;
    }
    return !turn->deadline && !(control->gate & WRITER);
}

void fs_lock_release(struct fs_control *control, enum fs_lock_mode mode)
{
    if (mode != FS_SHARED)
        control->gate -= mode == FS_EXCLUSIVE ? WRITER : JOINER;
    if (mode != FS_JOINING)
        control->released += weight(mode);
}
