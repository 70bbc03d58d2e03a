/* A loan lasts until the origin sends a batch that is not full. Both ends see that batch, so ending
 * a loan takes no message of its own. */
#include "mpi_shim/engine/remote/credit.h"

#include "mpi_shim/runtime/settings.h"

/* A batch is charged for its bytes, for the results that it asks for, and this much for being a
 * message at all. */
enum { MESSAGE_CHARGE = 1024 };
/* Any record fits in a batch of this size, so a share is never less. */
enum { LEAST_BATCH = 512 };
/* More buffers than this in flight gain no speed. It is the largest share, and a loan's size. */
enum { FULL_CREDIT = 4 };
/* Loans come on top of the inbox, up to this fraction of it. */
enum { LOAN_FRACTION = 4 };

static int64_t share, loan; /* the second is 0 if shares are large enough */
static int64_t loans_left;

void fs_credit_start(int ranks)
{
    const int64_t full = FULL_CREDIT * fs_settings.buffer_size;
    share = fs_settings.credits == FS_AUTO
                ? fs_min(fs_max(fs_settings.inbox_size / ranks, LEAST_BATCH), full)
                : fs_settings.credits * fs_settings.buffer_size;
    loan = fs_settings.credits == FS_AUTO && share < full ? full : 0;
    loans_left = loan ? fs_max(fs_settings.inbox_size / LOAN_FRACTION / loan, 1) : 0;
}

static int64_t credit_with(const struct fs_peer *peer) { return peer->has_loan ? loan : share; }

int64_t fs_credit_room(const struct fs_peer *peer)
{
    const int64_t credit = credit_with(peer);
    const int64_t left = credit - (peer->charge - peer->acknowledged.charge);
    if (!loan || left >= fs_buffer_bytes)
        return left > 0 ? fs_buffer_bytes : 0;
    /* Using each scrap as it comes back would make ever smaller batches. */
    return 2 * left > credit ? fs_max(left, LEAST_BATCH) : 0;
}

struct fs_wire_header fs_credit_charge(struct fs_peer *peer, bool is_full, bool wants_reply)
{
    peer->charge += peer->batch->used + peer->batch_results + MESSAGE_CHARGE;
    const bool wants_loan = loan && is_full;
    if (!wants_loan) {
        peer->has_loan = false;
        peer->loan_ended = peer->charge;
    }
    /* Ask for a reply whenever half the credit has been used since the last request. So when the
     * credit runs out, a refill is already on its way. */
    wants_reply |= peer->batch_results > 0 || (wants_loan && !peer->has_loan) ||
                   2 * (peer->charge - peer->asked.charge) >= credit_with(peer);
    return (struct fs_wire_header){peer->encoded, peer->charge, wants_reply, wants_loan};
}

/* A reply may repeat less than is known: the target hears nothing of what the adapter carries, and
 * may have dropped its state for this rank. */
void fs_credit_acknowledge(struct fs_peer *peer, struct fs_wire_header reply)
{
    peer->acknowledged.ticket = fs_max(peer->acknowledged.ticket, reply.ticket);
    peer->acknowledged.charge = fs_max(peer->acknowledged.charge, reply.charge);
    peer->has_loan |= loan && reply.loan && reply.charge > peer->loan_ended;
}

bool fs_credit_lend(struct fs_peer *peer, bool is_wanted)
{
    const bool lends = is_wanted && (peer->is_borrower || loans_left > 0);
    loans_left += peer->is_borrower - lends;
    return peer->is_borrower = lends;
}
