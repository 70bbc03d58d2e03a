#include "mpi_shim/engine/direct.h"

#include "mpi_shim/engine/stripes.h"

void fs_origin_start(struct fs_origin *origin, const struct fs_transfer *transfer)
{
    origin->transfer = transfer;
    if (fs_has_source(transfer))
        fs_cursor_start(&origin->source, transfer->source, transfer->source_layout);
    if (fs_has_result(transfer->action))
        fs_cursor_start(&origin->result, transfer->result, transfer->result_layout);
}

void fs_origin_apply(struct fs_origin *origin, struct fs_strip strip)
{
    const struct fs_transfer *transfer = origin->transfer;
    if (fs_has_result(transfer->action))
        fs_cursor_write(&origin->result, strip, fs_kernel_for(transfer->element, FS_REPLACE));
    if (fs_has_source(transfer))
        fs_cursor_read(&origin->source, strip, fs_kernel_for(transfer->element, transfer->op),
                       transfer->operand);
}

static void by_stripes(const struct fs_transfer *transfer, char *here, char *there, int mate)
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
        fs_futex_lock(lock);
        fs_origin_apply(&origin, strip);
        fs_futex_unlock(lock);
    }
}

void fs_direct_atomic(const struct fs_transfer *transfer, char *here, char *there, int mate)
{
    const struct fs_layout *target = transfer->target;
    const char *low = fs_at(there, target->low);
    if (fs_stripe_of(low) != fs_stripe_of(fs_at(there, target->high - 1))) {
        by_stripes(transfer, here, there, mate);
        return;
    }
    struct fs_futex *lock = fs_stripe_lock(mate, low);
    fs_futex_lock(lock);
    if (transfer->action == FS_FETCH)
        fs_extract(fs_kernel_for(transfer->element, FS_REPLACE), transfer->result,
                   transfer->result_layout, here, target);
    if (fs_has_source(transfer))
        fs_apply(fs_kernel_for(transfer->element, transfer->op), transfer->operand, here, target,
                 transfer->source, transfer->source_layout);
    fs_futex_unlock(lock);
}
