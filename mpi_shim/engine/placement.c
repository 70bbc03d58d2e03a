/* Members that have made the same allocations so far agree at the first attempt, or at the second
 * if their sizes differ. Others try again from the highest place that any of them proposed. */
#include "mpi_shim/engine/placement.h"

#include "mpi_shim/engine/memory/arena.h"
#include "mpi_shim/engine/memory/regions.h"
#include "mpi_shim/engine/remote/driver.h"
#include "mpi_shim/engine/remote/stream.h"
#include "mpi_shim/runtime/job.h"
#include "mpi_shim/runtime/quirks.h"
#include "mpi_shim/runtime/settings.h"

/* The last one starts beyond all blocks of all members, so it fails only for want of room. */
enum { RETRIES = 4 };

/* A member whose part is smaller than others' reserves as much as the largest, so that the next
 * window's first proposals agree too. The padding is never touched. This is its total. */
static _Atomic int64_t padding;

static int64_t control_bytes(void)
{
    return (int64_t)sizeof(struct fs_control) +
           (FS_SIGNAL_POST + fs_node.size) * (int64_t)sizeof(atomic_int);
}

/* FS_ANY outside the arena. */
static int64_t place_of(const void *block)
{
    return block && fs_node_map(fs_node.mate, (intptr_t)block, 0)
               ? (const char *)block - (char *)fs_node_arena(fs_node.mate)
               : FS_ANY;
}

static void *allocate_data(const struct fs_window_spec *spec)
{
    if (spec->memory != FS_ALLOCATED || spec->size <= 0)
        return NULL;
    return (spec->must_share ? fs_arena_allocate : fs_memory_allocate)(spec->size, spec->alignment);
}

/* At or beyond `lowest` in the arena if there is room, and otherwise wherever it fits. */
static void move_symmetric_block(struct fs_engine_window *window, const struct fs_window_spec *spec,
                                 int64_t lowest, int64_t largest_size)
{
    const int64_t address = (intptr_t)fs_node_arena(fs_node.mate) + lowest;
    if (spec->epochs) {
        fs_memory_release(window->control);
        window->control = fs_arena_allocate_from(address, control_bytes(), 0, 0);
        if (!window->control)
            window->control = fs_memory_allocate(control_bytes(), 0);
        return;
    }
    fs_memory_release(window->block);
    const int64_t others = padding - window->padding, wanted = largest_size - spec->size;
    const int64_t extra = others + wanted <= fs_node.span / FS_PADDING_SHARE ? wanted : 0;
    window->block = spec->size + extra > 0
                        ? fs_arena_allocate_from(address, spec->size, extra, spec->alignment)
                        : NULL;
    const int64_t taken = window->block ? extra : 0;
    padding += taken - window->padding;
    window->padding = taken;
    if (!window->block)
        window->block = allocate_data(spec);
}

/* Makes the window ready for its peers, whose first message may overtake the end of the reduction
 * here, and then proposes it to them. */
static void propose(struct fs_engine_window *window, const struct fs_window_spec *spec,
                    struct fs_exchange *exchange)
{
    struct fs_own_part *own = &window->own;
    const bool allocated = spec->memory == FS_ALLOCATED;
    own->base = (intptr_t)(allocated && spec->size > 0 ? window->block : spec->base);
    own->control = fs_max(place_of(window->control), -1);
    const bool mapped =
        spec->memory != FS_DYNAMIC &&
        (spec->maps || spec->size == 0 || fs_node_map(fs_node.mate, own->base, own->size));
    own->path = spec->epochs && own->control < 0 ? FS_PATH_REMOTE : fs_path_to_mate(mapped);
    if (window->control) {
        memset(window->control, 0, control_bytes());
        window->control->base = own->base;
        window->control->is_mapped = mapped;
    }

    const bool has_mates = fs_node.size > 1;
    int64_t *field = exchange->own;
    field[FS_SIZE] = spec->size;
    field[FS_UNIT] = spec->unit;
    field[FS_WINDOW_ID] = own->id;
    field[FS_UNCHECKED] = own->unchecked;
    field[FS_CONTROL] = spec->epochs && has_mates ? own->control : FS_ANY;
    field[FS_PLACE] = !spec->epochs && spec->size > 0
                          ? own->base - (int64_t)fs_node.homes[fs_job.rank].arena
                          : FS_ANY;
    field[FS_FAILED] = spec->local_failure || (allocated && spec->size > 0 && !window->block) ||
                       (spec->epochs && !window->control);
    field[FS_NODE] = fs_node.peers[0];
    field[FS_NEEDS_MESSAGES] = own->path == FS_PATH_REMOTE;
    /* A gate would hold up the other threads' transfers too, which the target may need first. And
     * with no progress thread, an epoch must not end before its replies have been sent. */
    field[FS_IN_STEP] = fs_job.threaded || !fs_driver_has_thread();
    field[FS_SYMMETRIC] = place_of(spec->epochs ? window->control : window->block);
    field[FS_ARENA_TOP] = has_mates && !exchange->is_small ? place_of(fs_arena_top()) : FS_ANY;
    atomic_thread_fence(memory_order_seq_cst);
    fs_exchange_reduce(exchange);
}

bool fs_place_window(struct fs_engine_window *window, const struct fs_window_spec *spec,
                     struct fs_exchange *exchange)
{
    const struct fs_member_values *all = &exchange->values;
    window->own.size = spec->size;
    window->own.unchecked =
        spec->memory == FS_DYNAMIC && (fs_settings.range_check == FS_RANGE_CHECK_AUTO
                                           ? fs_has_quirk(FS_QUIRK_UNATTACHED_ACCESS)
                                           : fs_settings.range_check == FS_RANGE_CHECK_OFF);
    window->control = spec->epochs ? fs_memory_allocate(control_bytes(), 0) : NULL;
    window->block = allocate_data(spec);
    fs_stream_expose(window, NULL);
    propose(window, spec, exchange);

    for (int retry = 1; retry <= RETRIES && !exchange->is_small && !all->most[FS_FAILED]; retry++) {
        const bool to_pad = retry == 1 && !spec->epochs && fs_values_differ(all, FS_SIZE) &&
                            all->most[FS_SYMMETRIC] != FS_ANY;
        const bool to_move = to_pad || fs_values_differ(all, FS_SYMMETRIC);
        if (!to_move && !fs_values_differ(all, FS_WINDOW_ID))
            break;
        const int64_t lowest = to_pad            ? all->least[FS_SYMMETRIC]
                               : retry < RETRIES ? all->most[FS_SYMMETRIC]
                                                 : fs_max(all->most[FS_ARENA_TOP], 0);
        if (to_move && fs_node.size > 1)
            move_symmetric_block(window, spec, lowest, all->most[FS_SIZE]);
        fs_stream_expose(window, &(uint32_t){(uint32_t)all->most[FS_WINDOW_ID]});
        propose(window, spec, exchange);
    }
    window->common.base = (char *)window->own.base;
    return !all->most[FS_FAILED];
}

void fs_unplace_window(struct fs_engine_window *window)
{
    fs_stream_withdraw(window);
    if (window->control)
        fs_regions_free(window->control);
    fs_memory_release(window->control);
    fs_memory_release(window->block);
    padding -= window->padding;
}
