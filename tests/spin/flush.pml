/* Credits and completion between an origin and one target: send.c, batch.c, credit.c, completion.c
 * and rdma/transfer.c at the origin, and serve.c at the target. One thread issues and waits, for
 * ever. Another issues to this peer and to others, and may stop at any moment without a flush.
 *
 * Data moves in pieces, at most two to a batch. To keep the states finite, tickets and charges are
 * held as their distance from the last acknowledged one. The peer's state is never dropped.
 *
 * SHARE    the origin's credit in pieces; a batch also costs one for itself and one for a result
 * LOAN     its credit while it has a loan; without this there are no loans
 * BUFFERS  in each lane
 * ADAPTER  some puts go by the adapter, one at a time */

#define PIECES_PER_BATCH 2
#define DEAREST_BATCH (2 * PIECES_PER_BATCH + 1)
#define MOST_QUEUED 2
#define LATEST 255

#ifndef LOAN
#define LOAN 0
#endif

mtype = { PUT, GET, BULK, RDMA };

typedef Outgoing {
    mtype kind;
    byte ticket, pieces;
};

/* struct fs_peer, as origin. At most one get is under way. */
Outgoing queue[MOST_QUEUED];
byte queued, fetch = LATEST;
byte last_ticket, issued, encoded, sent, to_flush, to_send, to_ask;
byte charge, asked_ticket, asked_charge, loan_ended;
byte batch_room, batch_pieces; /* the first is 0 while no batch is open */
bit has_loan, batch_result, batch_bulk, bulk_under_way;
byte in_flight; /* the ticket that the adapter is carrying, or 0 */
bit has_landed;

/* ticket, charge, wants_reply, loan, pieces, asks for a result, announces a bulk message */
chan batches = [BUFFERS] of { byte, byte, bit, bit, byte, bit, bit };
/* ticket, charge, loan, carries a result */
chan replies = [BUFFERS] of { byte, byte, bit, bit };

/* As target. */
byte applied_ticket, applied_charge, bulk_ticket, bulk_charge;
bit applied_loan, is_borrower, in_bulk;

/* struct fs_goal */
byte goal;
bit remote, waiting;

/* For the checks alone: pieces not yet in the target's memory, and those that the goal covers. */
byte unapplied, owed;

hidden byte n, t, c, ack_t, ack_c, p, wants, loan, result, bulk;

#define MIN(a, b) (a < b -> a : b)
#define MAX(a, b) (a > b -> a : b)
#define LESS(value, by) (value > by -> value - by : 0)

#define CREDIT (has_loan -> LOAN : SHARE)
#define OLDEST (in_flight > 0 -> in_flight : (queued > 0 -> queue[0].ticket : LATEST))
#define NEEDED MIN(goal, to_flush)
#define HALF_IS_UNASKED (2 * (charge - asked_charge) >= CREDIT)
#define PURSUES_AGAIN true
#define LOAN_IS_CURRENT (ack_c > loan_ended)
#define BATCHES_HAVE_ENDED (encoded == 0)

#ifdef FAULT_NEVER_ASKS_FOR_CREDIT
#undef HALF_IS_UNASKED
#define HALF_IS_UNASKED false
#endif
#ifdef FAULT_PURSUES_ONCE
#undef PURSUES_AGAIN
#define PURSUES_AGAIN false
#endif
#ifdef FAULT_WAITS_FOR_LATER_TRANSFERS
#undef NEEDED
#define NEEDED to_flush
#endif
#ifdef FAULT_TAKES_AN_ENDED_LOAN
#undef LOAN_IS_CURRENT
#define LOAN_IS_CURRENT true
#endif
#ifdef FAULT_ADAPTER_OVERTAKES
#undef BATCHES_HAVE_ENDED
#define BATCHES_HAVE_ENDED (encoded == sent)
#endif

/* fs_credit_room */
#define LEFT (CREDIT - charge)
#define ROOM (LOAN == 0 || LEFT >= PIECES_PER_BATCH -> \
              (LEFT > 0 -> PIECES_PER_BATCH : 0) : (2 * LEFT > CREDIT -> LEFT : 0))

#define IS_COMPLETE (OLDEST > goal && fetch > goal && (!remote || NEEDED == 0))
#define CAN_FILL (batch_room > 0 || ROOM > 0 && len(batches) < BUFFERS)
#define MUST_ASK (to_ask > asked_ticket && encoded >= to_ask)

/* What can be done for the first in the queue. */
#define HAS_NEXT (queued > 0 && queue[0].pieces > 0 && in_flight == 0)
#define CAN_ENCODE (HAS_NEXT && queue[0].kind != RDMA && CAN_FILL)
#define CAN_POST (HAS_NEXT && queue[0].kind == RDMA && BATCHES_HAVE_ENDED)
#define MUST_END_BATCHES (HAS_NEXT && queue[0].kind == RDMA && asked_ticket < encoded && CAN_FILL)
#define CAN_REMOVE (queued > 0 && queue[0].pieces == 0 && !bulk_under_way)

/* A wish that has been met has no more effect, so forgetting it saves states. */
inline forget_met_wishes()
{
    to_send = (to_send > sent -> to_send : 0);
    to_ask = (to_ask > asked_ticket -> to_ask : 0)
}

/* Makes the acknowledged ticket and charge the new zero. A reply may repeat less than is known. */
inline rebase()
{
    last_ticket = last_ticket - ack_t; issued = issued - ack_t; encoded = encoded - ack_t;
    sent = sent - ack_t; to_flush = to_flush - ack_t; goal = LESS(goal, ack_t);
    to_send = LESS(to_send, ack_t); to_ask = LESS(to_ask, ack_t);
    asked_ticket = LESS(asked_ticket, ack_t); asked_charge = LESS(asked_charge, ack_c);
    charge = charge - ack_c; loan_ended = LESS(loan_ended, ack_c);
    assert(fetch > ack_t && (in_flight == 0 || ack_t == 0));
    fetch = (fetch == LATEST -> LATEST : fetch - ack_t);
    queue[0].ticket = LESS(queue[0].ticket, ack_t); queue[1].ticket = LESS(queue[1].ticket, ack_t);
    applied_ticket = LESS(applied_ticket, ack_t); applied_charge = applied_charge - ack_c;
    bulk_ticket = LESS(bulk_ticket, ack_t); bulk_charge = LESS(bulk_charge, ack_c);
    for (n : 1 .. len(batches)) {
        batches ? t, c, wants, loan, p, result, bulk;
        batches ! LESS(t, ack_t), c - ack_c, wants, loan, p, result, bulk
    }
    for (n : 1 .. len(replies)) {
        replies ? t, c, loan, result;
        replies ! LESS(t, ack_t), c - ack_c, loan, result
    }
    skip
}

/* close_batch and fs_credit_charge */
inline send_batch(is_full, asking)
{
    wants = asking;
    charge = charge + batch_pieces + batch_result + 1;
    assert(charge < CREDIT + DEAREST_BATCH);
    loan = LOAN > 0 && is_full;
    has_loan = has_loan && loan;
    loan_ended = (LOAN > 0 && !loan -> charge : loan_ended);
    wants = wants || batch_result || loan && !has_loan || HALF_IS_UNASKED;
    asked_ticket = (wants -> encoded : asked_ticket);
    asked_charge = (wants -> charge : asked_charge);
    sent = encoded;
    batches ! encoded, charge, wants, loan, batch_pieces, batch_result, batch_bulk;
    batch_room = 0; batch_pieces = 0; batch_result = 0; batch_bulk = 0
}

inline encode_piece()
{
    batch_room = (batch_room > 0 -> batch_room : ROOM);
    batch_pieces++;
    batch_result = batch_result || queue[0].kind == GET;
    queue[0].pieces--;
    encoded = (queue[0].pieces == 0 -> queue[0].ticket : encoded)
}

/* fs_rdma_post. The adapter has no order with batches, so all of theirs must have landed. */
inline post()
{
    assert(unapplied == queue[0].pieces + queue[1].pieces);
    in_flight = queue[0].ticket;
    encoded = in_flight; sent = in_flight; asked_ticket = in_flight;
    queue[0].pieces = 0
}

/* fs_send_advance */
inline advance()
{
    do
    :: CAN_REMOVE ->
        queue[0].kind = queue[1].kind; queue[0].ticket = queue[1].ticket;
        queue[0].pieces = queue[1].pieces;
        queue[1].kind = 0; queue[1].ticket = 0; queue[1].pieces = 0;
        queued--
    :: CAN_ENCODE ->
        if
        :: batch_room > 0 && batch_pieces == batch_room -> send_batch(true, false)
        :: else ->
            encode_piece();
            if
            :: queue[0].kind == BULK ->
                batch_bulk = true; bulk_under_way = true; send_batch(false, true)
            :: else
            fi
        fi
#ifdef ADAPTER
    :: CAN_POST -> post()
    :: MUST_END_BATCHES -> send_batch(false, true)
#endif
    :: else -> break
    od;
    if
    :: MUST_ASK && CAN_FILL || batch_room > 0 && to_send > sent -> send_batch(false, MUST_ASK)
    :: else
    fi;
    forget_met_wishes()
}

/* fs_issue_transfer */
inline issue(what, size)
{
    last_ticket++;
    issued = last_ticket;
    to_flush = last_ticket;
    fetch = (what == GET -> last_ticket : fetch);
    queue[queued].kind = what; queue[queued].ticket = last_ticket; queue[queued].pieces = size;
    queued++;
    unapplied = unapplied + size;
    if
    :: queued == 1 && what != BULK && CAN_ENCODE &&
       batch_pieces + size <= (batch_room > 0 -> batch_room : ROOM) ->
        /* It fits, and submit returns without advancing. */
        do
        :: queue[0].pieces > 0 -> encode_piece()
        :: else -> break
        od;
        queue[0].kind = 0; queue[0].ticket = 0; queued = 0
    :: else -> advance()
    fi
}

/* fs_completion_pursue */
#define HAS_NEW_WISH (remote -> MAX(to_ask, asked_ticket) < NEEDED : \
                      fetch <= goal && MAX(to_send, sent) < MIN(goal, issued))
inline pursue()
{
    if
    :: !IS_COMPLETE ->
        to_ask = (remote -> MAX(to_ask, NEEDED) : to_ask);
        to_send = (!remote && fetch <= goal -> MAX(to_send, MIN(goal, issued)) : to_send);
        advance()
    :: else
    fi
}

inline start_wait(remotely)
{
    goal = last_ticket;
    remote = remotely;
    owed = (remotely -> unapplied : 0);
    waiting = true;
    pursue()
}

#define HAS_ROOM (queued < MOST_QUEUED)

active proctype waiting_thread()
{
    do
    :: d_step { HAS_ROOM && !waiting; issue(PUT, 3) }
    :: d_step { HAS_ROOM && !waiting; issue(BULK, 1) }
#ifdef ADAPTER
    :: d_step { HAS_ROOM && !waiting; issue(RDMA, 1) }
#endif
    :: d_step { HAS_ROOM && !waiting && fetch == LATEST; issue(GET, 1) }
    :: d_step { !waiting; start_wait(true) }
    :: d_step { !waiting; start_wait(false) }
    :: d_step { waiting && !IS_COMPLETE && PURSUES_AGAIN && HAS_NEW_WISH; pursue() }
    :: d_step { waiting && IS_COMPLETE; assert(owed == 0); waiting = 0; goal = 0; remote = 0 }
    od
}

active proctype other_thread()
{
    do
    :: d_step { HAS_ROOM; issue(PUT, 1) }
    :: d_step { last_ticket == issued && !waiting; last_ticket++ }
    :: break
    od;
end:
    false
}

/* fs_fetch_take_reply and fs_credit_acknowledge */
active proctype origin_replies()
{
    do
    :: d_step {
            replies ? ack_t, ack_c, loan, result;
            fetch = (result -> LATEST : fetch);
            has_loan = has_loan || loan && LOAN_IS_CURRENT;
            assert(!has_loan || is_borrower);
            rebase()
        }
    od
}

/* fs_send_advance_all and fs_rdma_retire. It rests while a poll would do nothing. */
#define CAN_ADVANCE (CAN_REMOVE || CAN_ENCODE || CAN_POST || MUST_END_BATCHES || MUST_ASK && CAN_FILL)
active proctype origin_poll()
{
    do
    :: d_step { batch_room > 0; send_batch(false, false); advance() }
    :: d_step { batch_room == 0 && CAN_ADVANCE; advance() }
#ifdef ADAPTER
    :: d_step { has_landed; ack_t = in_flight; ack_c = 0; in_flight = 0; has_landed = 0; rebase() }
#endif
    od
}

inline land(pieces)
{
    unapplied = unapplied - pieces;
    owed = LESS(owed, pieces)
}

#define CAN_SERVE (!in_bulk && len(batches) > 0 && len(replies) < BUFFERS)

/* fs_serve_batch and fs_credit_lend */
inline serve(has_loans_left)
{
    batches ? t, c, wants, loan, p, result, bulk;
    is_borrower = loan && (is_borrower || has_loans_left);
    in_bulk = bulk;
    p = p - bulk;
    land(p);
    bulk_ticket = (bulk -> t : 0); bulk_charge = (bulk -> c : 0);
#ifdef FAULT_BULK_ACKNOWLEDGED_EARLY
    bulk = false;
#endif
    applied_ticket = (bulk -> applied_ticket : t);
    applied_charge = (bulk -> applied_charge : c);
    applied_loan = (bulk -> applied_loan : is_borrower);
    if
    :: result || wants && !bulk -> replies ! applied_ticket, applied_charge, applied_loan, result
    :: else
    fi
}

active proctype target()
{
    do
    :: d_step { CAN_SERVE; serve(false) }
    :: d_step { CAN_SERVE && LOAN > 0; serve(true) }
    :: d_step { /* fs_serve_deferred */
            in_bulk && len(replies) < BUFFERS;
            land(1);
            applied_ticket = bulk_ticket; applied_charge = bulk_charge; applied_loan = false;
            in_bulk = 0; bulk_ticket = 0; bulk_charge = 0;
            replies ! applied_ticket, applied_charge, false, false
        }
    od
}

/* The origin's end of a bulk message may finish before the target's, or after its reply. */
active proctype transport()
{
    do
    :: d_step { bulk_under_way; bulk_under_way = false }
    :: d_step { in_flight > 0 && !has_landed; land(1); has_landed = true }
    od
}

#ifdef STARVATION
ltl served { [] (waiting -> <> !waiting) }
#endif
