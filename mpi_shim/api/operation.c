/* Checks a communication call's arguments, turns its datatypes into layouts, and issues it. */
#include "mpi_shim/api/operation.h"

#include "mpi_shim/api/epoch/access.h"
#include "mpi_shim/api/request.h"
#include "mpi_shim/device/buffer.h"
#include "strided/cursor.h"
#include "strided/decode.h"
#include "strided/from_mpi.h"
#include "strided/predefined.h"

#include <inttypes.h>

struct side {
    const struct fs_datatype *type;
    struct fs_layout layout;
};

#define REFUSE(class, ...) (fs_win_error(w, operation->call, class, __VA_ARGS__), class)

static inline int describe(struct fs_win *w, const struct fs_operation *operation,
                           const struct fs_typed *typed, struct side *side)
{
    if (typed->count < 0)
        return REFUSE(MPI_ERR_COUNT, "a count is %lld", (long long)typed->count);
    if (typed->type == MPI_DATATYPE_NULL || !typed->type)
        return REFUSE(MPI_ERR_TYPE, "a datatype is null");
    int copies;
    if (!(side->type = fs_datatype_as_copies(typed->type, &copies)))
        return REFUSE(MPI_ERR_TYPE,
                      "a datatype is nested more than %d deep, or has more irregular blocks than "
                      "%d or than fit in memory",
                      FS_MAX_TYPE_NESTING, FS_MAX_RUNS);
    fs_layout_assign(&side->layout,
                     operation->action >= FS_ACCUMULATE ? side->type->elements : side->type->bytes);
    int64_t items;
    if (__builtin_mul_overflow(typed->count, copies, &items) ||
        !fs_layout_repeat(&side->layout, items, side->type->extent))
        return REFUSE(MPI_ERR_COUNT, "a count of %lld overflows 63 bits", (long long)typed->count);
    return MPI_SUCCESS;
}

/* Describes one of the origin's buffers, which is usually shaped as the target's is. */
static inline int describe_local(struct fs_win *w, const struct fs_operation *operation,
                                 const struct fs_typed *typed, const struct side *target,
                                 struct side *side, const struct fs_layout **layout)
{
    *layout = &target->layout;
    if (typed->type != operation->target.type || typed->count != operation->target.count) {
        const int status = describe(w, operation, typed, side);
        if (status != MPI_SUCCESS)
            return status;
        *layout = &side->layout;
        if (operation->action >= FS_ACCUMULATE && side->type->element != target->type->element &&
            side->layout.size > 0 && target->layout.size > 0)
            return REFUSE(MPI_ERR_TYPE,
                          "the datatypes are not built from the same predefined type");
    }
    /* With MPI_BOTTOM the datatype holds the addresses, and none of those is 0. */
    if (!typed->address && (*layout)->size > 0 && (*layout)->low == 0)
        return REFUSE(MPI_ERR_BUFFER, "a buffer is NULL");
    return MPI_SUCCESS;
}

static int choose_operator(struct fs_win *w, const struct fs_operation *operation,
                           const struct side *target, struct fs_transfer *transfer)
{
    const struct fs_datatype *type = target->type;
    const bool is_predefined = type->predefined && type->handle == operation->target.type;
    const bool comparing = operation->form == FS_COMPARING;
    transfer->element = type->element;
    transfer->op = comparing ? FS_COMPARE_SWAP : fs_op_from_mpi(operation->op);
    if (transfer->op == FS_OPS || (transfer->op == FS_NO_OP && operation->action != FS_FETCH))
        return REFUSE(MPI_ERR_OP, "the operator is not a predefined one that this call takes");
    if (operation->form >= FS_ONE_ELEMENT && !is_predefined)
        return REFUSE(MPI_ERR_TYPE, "the datatype is not a predefined one");
    if (target->layout.size == 0 || fs_kernel_for(transfer->element, transfer->op))
        return MPI_SUCCESS;
    if (comparing)
        return REFUSE(MPI_ERR_TYPE, "the datatype is not an integer, logical or byte");
    if (type->element == FS_OPAQUE && !is_predefined)
        return REFUSE(MPI_ERR_TYPE, "the datatype is not built from one predefined type");
    return REFUSE(MPI_ERR_OP, "the operator is not defined on the datatype");
}

static inline int locate(struct fs_win *w, const struct fs_operation *operation,
                         struct fs_transfer *transfer)
{
    const struct fs_layout *target = transfer->target;
    transfer->displacement = operation->displacement;
    if (w->flavour == MPI_WIN_FLAVOR_DYNAMIC)
        return MPI_SUCCESS;
    if (operation->displacement < 0)
        return REFUSE(MPI_ERR_DISP, "the displacement is %ld", (long)operation->displacement);
    const int64_t size = fs_member_size(w->window, operation->rank);
    const int64_t unit = fs_member_field(w->window, FS_UNIT, operation->rank);
    int64_t high;
    if (__builtin_mul_overflow(operation->displacement, unit, &transfer->displacement) ||
        __builtin_add_overflow(transfer->displacement, target->high, &high) || high > size ||
        target->low < -transfer->displacement)
        return REFUSE(MPI_ERR_RMA_RANGE,
                      "bytes %" PRId64 " to %" PRId64
                      " from displacement %ld, in units of %ld, are outside the %" PRId64
                      " bytes of rank %d",
                      target->low, target->high, (long)operation->displacement, (long)unit, size,
                      operation->rank);
    return MPI_SUCCESS;
}

static inline fs_ticket submit(struct fs_win *w, const struct fs_transfer *transfer, bool may_stash)
{
    return fs_access_is_open(w, transfer->rank) ? fs_shim->backend.transfer(w->window, transfer)
                                                : fs_access_issue(w, transfer, may_stash);
}

__attribute__((noinline)) static bool has_device_buffer(const struct fs_transfer *transfer)
{
    return (fs_has_source(transfer) &&
            fs_device_holds(transfer->source, transfer->source_layout)) ||
           (fs_has_result(transfer->action) &&
            fs_device_holds(transfer->result, transfer->result_layout)) ||
           (transfer->op == FS_COMPARE_SWAP && fs_device_holds_address(transfer->operand));
}

/* Runs a transfer on copies of its buffers in host memory, and waits for its local completion. */
__attribute__((noinline)) static int issue_staged(struct fs_win *w,
                                                  const struct fs_operation *operation,
                                                  const struct fs_transfer *transfer)
{
    const int64_t size = transfer->target->size;
    const int64_t source_size = fs_has_source(transfer) ? size : 0;
    const int64_t result_size = fs_has_result(transfer->action) ? size : 0;
    char *copies = malloc((size_t)source_size + (size_t)result_size);
    if (!copies)
        return REFUSE(MPI_ERR_NO_MEM, "no memory for a copy of %" PRId64 " bytes of device memory",
                      size);
    char operand[FS_LARGEST_ELEMENT];
    struct fs_layout flat;
    fs_layout_contiguous(&flat, size);
    struct fs_transfer staged = *transfer;
    staged.urgency = FS_NOW;
    staged.source_layout = staged.result_layout = &flat;
    staged.source = copies;
    staged.result = copies + source_size;

    const char *failure = NULL;
    if (source_size > 0)
        failure = fs_device_pack(copies, transfer->source, transfer->source_layout, size);
    if (!failure && transfer->op == FS_COMPARE_SWAP) {
        failure = fs_device_pack(operand, transfer->operand, &flat, size);
        staged.operand = operand;
    }
    const fs_ticket ticket = failure ? FS_DONE : submit(w, &staged, false);
    if (ticket != FS_DONE)
        fs_shim->backend.wait(fs_peer_of(w, transfer->rank), ticket);
    if (!failure && result_size > 0)
        failure = fs_device_unpack(transfer->result, transfer->result_layout, staged.result, size);
    free(copies);
    return failure ? REFUSE(MPI_ERR_BUFFER, "%s", failure) : MPI_SUCCESS;
}

static inline int issue(struct fs_win *w, const struct fs_operation *operation,
                        struct fs_transfer *transfer, fs_ticket *ticket)
{
    const int status = locate(w, operation, transfer);
    if (status != MPI_SUCCESS)
        return status;
    if (fs_device_is_possible() && has_device_buffer(transfer))
        return issue_staged(w, operation, transfer);
    *ticket = submit(w, transfer, operation->form != FS_WITH_REQUEST);
    return MPI_SUCCESS;
}

/* As with a receive, the target's buffer may be longer than the data. */
static int issue_to_prefix(struct fs_win *w, const struct fs_operation *operation,
                           struct fs_transfer transfer, fs_ticket *ticket)
{
    struct fs_shape prefix;
    struct fs_cursor cursor;
    fs_shape_init(&prefix, 0);
    fs_cursor_start(&cursor, NULL, transfer.target);
    bool built = true;
    for (int64_t left = transfer.source_layout->size; left > 0 && built;) {
        struct fs_layout piece;
        struct fs_strip strip = fs_cursor_peek(&cursor);
        fs_strip_limit(&strip, left);
        fs_strip_layout(&strip, &piece);
        built = fs_shape_append(&prefix, &piece, (intptr_t)strip.rows.at);
        fs_cursor_pass(&cursor, strip.run, strip.count);
        left -= piece.size;
    }
    transfer.target = &prefix.layout;
    const int status = built && fs_shape_finish(&prefix)
                           ? issue(w, operation, &transfer, ticket)
                           : REFUSE(MPI_ERR_NO_MEM, "no memory to describe the target's buffer");
    fs_shape_free(&prefix);
    return status;
}

/* A fetch returns the whole of the target's buffer, however little it changes. So all of that is
 * read first. The fetch of the prefix then replaces that part of the result with the values that
 * the operator met. A window keeps the order of issue, so the later ticket covers both. */
static int issue_short_source(struct fs_win *w, const struct fs_operation *operation,
                              struct fs_transfer transfer, fs_ticket *ticket)
{
    if (transfer.action == FS_FETCH) {
        struct fs_transfer read = transfer;
        read.op = FS_NO_OP;
        const int status = issue(w, operation, &read, ticket);
        if (status != MPI_SUCCESS)
            return status;
    }
    return transfer.source_layout->size > 0 ? issue_to_prefix(w, operation, transfer, ticket)
                                            : MPI_SUCCESS;
}

/* A fetch travels while the caller works. But a fence or MPI_Win_complete sends a message anyway,
 * and a short fetch gains more by sharing that. */
static inline enum fs_urgency urgency_of(const struct fs_win *w,
                                         const struct fs_operation *operation, int64_t size)
{
    if (operation->request)
        return FS_SOON;
    if (!fs_has_result(operation->action))
        return FS_LATER;
    return w->locked_all || w->locks > 0 || size >= FS_WORTH_A_MESSAGE ? FS_SOON : FS_LATER;
}

static inline int check_and_issue(struct fs_win *w, const struct fs_operation *operation,
                                  fs_ticket *ticket)
{
    const enum fs_action action = operation->action;
    struct side target, source, result;
    struct fs_transfer transfer = {.action = action,
                                   .op = action == FS_PUT ? FS_REPLACE : FS_NO_OP,
                                   .rank = operation->rank,
                                   .target = &target.layout,
                                   .source = operation->source.address,
                                   .operand = operation->compare,
                                   .result = (void *)operation->result.address};
    int status = describe(w, operation, &operation->target, &target);
    if (status == MPI_SUCCESS && action >= FS_ACCUMULATE)
        status = choose_operator(w, operation, &target, &transfer);
    if (status == MPI_SUCCESS && fs_has_source(&transfer))
        status = describe_local(w, operation, &operation->source, &target, &source,
                                &transfer.source_layout);
    if (status == MPI_SUCCESS && fs_has_result(action))
        status = describe_local(w, operation, &operation->result, &target, &result,
                                &transfer.result_layout);
    if (status != MPI_SUCCESS)
        return status;
    if (operation->form == FS_COMPARING && !operation->compare)
        return REFUSE(MPI_ERR_BUFFER, "the buffer to compare with is NULL");
    if (!fs_access_is_open(w, operation->rank) && !fs_access_is_allowed(w, operation->rank))
        return REFUSE(MPI_ERR_RMA_SYNC, "no epoch gives access to rank %d", operation->rank);

    const int64_t size = target.layout.size;
    const int64_t sent = fs_has_source(&transfer) ? transfer.source_layout->size : size;
    if (sent > size || (fs_has_result(action) && transfer.result_layout->size < size))
        return REFUSE(MPI_ERR_TYPE,
                      "the origin's buffers do not match the %" PRId64 " bytes of the target's",
                      size);
    if (size == 0)
        return MPI_SUCCESS;
    transfer.urgency = urgency_of(w, operation, size);
    return sent == size ? issue(w, operation, &transfer, ticket)
                        : issue_short_source(w, operation, transfer, ticket);
}

int fs_operate(struct fs_win *w, const struct fs_operation *operation)
{
    if (operation->form == FS_WITH_REQUEST && !operation->request)
        return REFUSE(MPI_ERR_ARG, "the place for the request is NULL");
    fs_ticket ticket = FS_DONE;
    const int status = fs_is_rank(w, operation->rank)
                           ? check_and_issue(w, operation, &ticket)
                           : fs_rank_error(w, operation->call, operation->rank);
    if (status != MPI_SUCCESS)
        return status;
    if (operation->request)
        fs_request_start(operation->request,
                         ticket == FS_DONE ? -1 : fs_peer_of(w, operation->rank), ticket);
    return fs_check_faults(w, operation->call);
}
