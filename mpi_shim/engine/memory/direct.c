/* Applies accumulates and fetching atomics, one stripe lock at a time. */
#include "mpi_shim/engine/memory/direct.h"

#include "mpi_shim/engine/memory/stripes.h"

void fs_origin_start(struct fs_origin *origin, const struct fs_transfer *transfer)
{
    origin->transfer = transfer;
    if (fs_has_source(transfer))
        fs_cursor_start(&origin->source, transfer->source, transfer->source_layout);
    if (fs_has_result(transfer->action))
        fs_cursor_start(&origin->result, transfer->result, transfer->result_layout);
}

/* The result of a one-element fetch may be the variable that holds its operand or its source, as in
 * a compare-and-swap loop. So the old value is set aside, and stored after those have been read. */
static bool stores_result_last(const struct fs_transfer *transfer)
{
    return transfer->action == FS_FETCH && fs_has_source(transfer) &&
           transfer->target->size == fs_element_size[transfer->element];
}

void fs_origin_apply(struct fs_origin *origin, struct fs_strip strip)
{
    const struct fs_transfer *transfer = origin->transfer;
    fs_kernel *copy = fs_kernel_for(transfer->element, FS_REPLACE);
    const bool result_last = stores_result_last(transfer);
    char old[FS_LARGEST_ELEMENT];
    if (result_last)
        fs_copy_run(old, fs_row(&strip.rows, 0), strip.run);
    else if (fs_has_result(transfer->action))
        fs_cursor_write(&origin->result, strip, copy);
    if (fs_has_source(transfer))
        fs_cursor_read(&origin->source, strip, fs_kernel_for(transfer->element, transfer->op),
                       transfer->operand);
    if (result_last)
        fs_cursor_write(&origin->result, fs_strip_flat(old, strip.run), copy);
}

__attribute__((noinline)) static void by_stripes(const struct fs_transfer *transfer, char *here,
                                                 char *there, int mate)
{
    struct fs_origin origin;
    struct fs_cursor target;
    fs_origin_start(&origin, transfer);
    fs_cursor_start(&target, there, transfer->target);
    while (target.left > 0) {
        struct fs_strip strip = fs_cursor_peek(&target);
        fs_stripe_clip(&strip, fs_element_size[transfer->element]);
        fs_cursor_pass(&target, strip.run, strip.count);

        struct fs_futex *lock = fs_stripe_lock(mate, fs_row(&strip.rows, 0));
        strip.rows.at = fs_at(strip.rows.at, (intptr_t)here - (intptr_t)there);
        fs_futex_lock(lock, FS_STRIPE_LOCK);
        fs_origin_apply(&origin, strip);
        fs_futex_unlock(lock, FS_STRIPE_LOCK);
    }
}

/* The same for an accumulate between layouts that pair up, which needs no cursors. */
static void accumulate_rows(const struct fs_transfer *transfer, char *here, char *there, int mate)
{
    fs_kernel *kernel = fs_kernel_for(transfer->element, transfer->op);
    const struct fs_layout *target = transfer->target;
    const int64_t run = target->run, count = target->level[0].count;
    const struct fs_rows to = fs_rows_of(there, target),
                         from = fs_rows_of(transfer->source, transfer->source_layout);
    for (int64_t row = 0, within = 0; row < count;) {
        struct fs_strip strip = {{fs_at(fs_row(&to, row), within), to.stride, NULL},
                                 run - within,
                                 within ? 1 : count - row};
        fs_stripe_clip(&strip, fs_element_size[transfer->element]);
        struct fs_futex *lock = fs_stripe_lock(mate, strip.rows.at);
        fs_futex_lock(lock, FS_STRIPE_LOCK);
        kernel(&(struct fs_rows){fs_at(strip.rows.at, (intptr_t)here - (intptr_t)there), to.stride,
                                 NULL},
               &(struct fs_rows){fs_at(fs_row(&from, row), within), from.stride, NULL}, strip.run,
               strip.count, transfer->operand);
        fs_futex_unlock(lock, FS_STRIPE_LOCK);
        if ((within += strip.run) == run) {
            within = 0;
            row += strip.count;
        }
    }
}

/* Copies what a fetch found to its result. MPI_SHORT_INT has a gap that must be left alone. */
static inline void store_result(const struct fs_transfer *transfer, const char *found)
{
    const struct fs_layout *target = transfer->target, *result = transfer->result_layout;
    if (transfer->element != FS_SHORT_INT && fs_layout_is_contiguous(target) &&
        fs_layout_is_contiguous(result))
        fs_copy_run(fs_at(transfer->result, result->offset), fs_at(found, target->offset),
                    target->size);
    else
        fs_extract(fs_kernel_for(transfer->element, FS_REPLACE), transfer->result, result, found,
                   target);
}

/* One element is guarded by the lock of its first byte, even if it ends in the next stripe. */
static void fetch_element(const struct fs_transfer *transfer, char *here, char *there, int mate)
{
    const struct fs_layout *target = transfer->target;
    struct fs_futex *lock = fs_stripe_lock(mate, fs_at(there, target->low));
    char old[FS_LARGEST_ELEMENT];
    fs_futex_lock(lock, FS_STRIPE_LOCK);
    fs_copy_run(old, fs_at(here, target->low), target->size);
    fs_apply(fs_kernel_for(transfer->element, transfer->op), transfer->operand, here, target,
             transfer->source, transfer->source_layout);
    fs_futex_unlock(lock, FS_STRIPE_LOCK);
    store_result(transfer, fs_at(old, -target->low));
}

void fs_direct_atomic(const struct fs_transfer *transfer, char *here, char *there, int mate)
{
    if (stores_result_last(transfer)) {
        fetch_element(transfer, here, there, mate);
        return;
    }
    const struct fs_layout *target = transfer->target;
    const char *low = fs_at(there, target->low);
    if (fs_stripe_of(low) != fs_stripe_of(fs_at(there, target->high - 1))) {
        if (transfer->action == FS_ACCUMULATE && fs_has_source(transfer) &&
            fs_layouts_pair_up(target, transfer->source_layout))
            accumulate_rows(transfer, here, there, mate);
        else
            by_stripes(transfer, here, there, mate);
        return;
    }
    struct fs_futex *lock = fs_stripe_lock(mate, low);
    fs_futex_lock(lock, FS_STRIPE_LOCK);
    if (transfer->action == FS_FETCH)
        store_result(transfer, here);
    if (fs_has_source(transfer))
        fs_apply(fs_kernel_for(transfer->element, transfer->op), transfer->operand, here, target,
                 transfer->source, transfer->source_layout);
    fs_futex_unlock(lock, FS_STRIPE_LOCK);
}
