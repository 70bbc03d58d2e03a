/* Credits and completion between an origin and one target: send.c, batch.c and completion.c at the
 * origin, and serve.c at the target. One thread issues and waits, for ever. Another issues to this
 * peer and to others, and may stop at any moment without a flush.
 *
 * Data moves in pieces, two to a batch. To keep the states finite, tickets and charges are held as
 * their distance from the last acknowledged one.
 *
 * CREDIT   in pieces; a batch also costs one for being a message and one for each result
 * BUFFERS  in each lane */

#define PIECES_PER_BATCH 2
#define DEAREST_BATCH (2 * PIECES_PER_BATCH + 1)
#define MOST_QUEUED 2
#define LATEST 255

mtype = { PUT, GET, BULK };

typedef Outgoing {
    mtype kind;
    byte ticket, pieces;
};

/* struct fs_peer, as origin. At most one get is under way. */
Outgoing queue[MOST_QUEUED];
byte queued, fetch = LATEST;
byte last_ticket, issued, encoded, sent, to_flush, to_send, to_ask;
byte charge, asked_ticket, asked_charge;
byte batch_pieces;
bit batch_open, batch_result, batch_bulk, bulk_under_way;

/* ticket, charge, wants_reply, pieces, asks for a result, announces a bulk message */
chan batches = [BUFFERS] of { byte, byte, bit, byte, bit, bit };
/* ticket, charge, carries a result */
chan replies = [BUFFERS] of { byte, byte, bit };

/* As target. */
byte applied_ticket, applied_charge, bulk_ticket, bulk_charge;
bit in_bulk;

/* struct fs_goal */
byte goal;
bit remote, waiting;

/* For the checks alone: pieces not yet in the target's memory, and those that the goal covers. */
byte unapplied, owed;

hidden byte n, t, c, ack_t, ack_c, p, wants, result, bulk;

#define MIN(a, b) (a < b -> a : b)
#define MAX(a, b) (a > b -> a : b)
#define LESS(value, by) (value > by -> value - by : 0)

#define OLDEST (queued > 0 -> queue[0].ticket : LATEST)
#define NEEDED MIN(goal, to_flush)
#define HALF_IS_UNASKED (2 * (charge - asked_charge) >= CREDIT)
#define HURRIES_AGAIN true

#ifdef FAULT_NEVER_ASKS_FOR_CREDIT
#undef HALF_IS_UNASKED
#define HALF_IS_UNASKED false
#endif
#ifdef FAULT_HURRIES_ONCE
#undef HURRIES_AGAIN
#define HURRIES_AGAIN false
#endif
#ifdef FAULT_WAITS_FOR_LATER_TRANSFERS
#undef NEEDED
#define NEEDED to_flush
#endif

#define IS_COMPLETE (OLDEST > goal && fetch > goal && (!remote || NEEDED == 0))
#define CAN_FILL (batch_open || charge < CREDIT && len(batches) < BUFFERS)
#define CAN_ENCODE (queued > 0 && (queue[0].pieces > 0 -> CAN_FILL : !bulk_under_way))
#define MUST_ASK (to_ask > asked_ticket && encoded >= to_ask)

/* fs_batch_send */
inline send_batch(asking)
{
    charge = charge + batch_pieces + batch_result + 1;
    assert(charge < CREDIT + DEAREST_BATCH);
    wants = asking || batch_result || HALF_IS_UNASKED;
    asked_ticket = (wants -> encoded : asked_ticket);
    asked_charge = (wants -> charge : asked_charge);
    sent = encoded;
    batches ! encoded, charge, wants, batch_pieces, batch_result, batch_bulk;
    batch_open = 0; batch_pieces = 0; batch_result = 0; batch_bulk = 0
}

inline encode_piece()
{
    batch_open = true;
    batch_pieces++;
    batch_result = batch_result || queue[0].kind == GET;
    queue[0].pieces--;
    encoded = (queue[0].pieces == 0 -> queue[0].ticket : encoded);
    if
    :: queue[0].kind == BULK -> batch_bulk = true; bulk_under_way = true; send_batch(true)
    :: else
    fi
}

/* fs_send_advance */
inline advance()
{
    do
    :: CAN_ENCODE && queue[0].pieces == 0 ->
        queue[0].kind = queue[1].kind; queue[0].ticket = queue[1].ticket;
        queue[0].pieces = queue[1].pieces;
        queue[1].kind = 0; queue[1].ticket = 0; queue[1].pieces = 0;
        queued--
    :: CAN_ENCODE && queue[0].pieces > 0 && batch_pieces == PIECES_PER_BATCH -> send_batch(false)
    :: CAN_ENCODE && queue[0].pieces > 0 && batch_pieces < PIECES_PER_BATCH -> encode_piece()
    :: else -> break
    od;
    if
    :: MUST_ASK && CAN_FILL || batch_open && to_send > sent -> send_batch(MUST_ASK)
    :: else
    fi
}

/* issue_transfer */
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
    :: queued == 1 && what != BULK && CAN_FILL && batch_pieces + size <= PIECES_PER_BATCH ->
        /* It fits, and submit returns without advancing. */
        do
        :: queue[0].pieces > 0 -> encode_piece()
        :: else -> break
        od;
        queue[0].kind = 0; queue[0].ticket = 0; queued = 0
    :: else -> advance()
    fi
}

/* fs_completion_hurry */
#define HURRY_MATTERS (remote -> to_ask < NEEDED : fetch <= goal && to_send < MIN(goal, issued))
inline hurry()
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
    hurry()
}

#define HAS_ROOM (queued < MOST_QUEUED)

active proctype waiting_thread()
{
    do
    :: d_step { HAS_ROOM && !waiting; issue(PUT, 3) }
    :: d_step { HAS_ROOM && !waiting; issue(BULK, 1) }
    :: d_step { HAS_ROOM && !waiting && fetch == LATEST; issue(GET, 1) }
    :: d_step { !waiting; start_wait(true) }
    :: d_step { !waiting; start_wait(false) }
    :: d_step { waiting && !IS_COMPLETE && HURRIES_AGAIN && HURRY_MATTERS; hurry() }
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

/* Makes the acknowledged ticket and charge the new zero. */
inline rebase()
{
    last_ticket = last_ticket - ack_t; issued = issued - ack_t; encoded = encoded - ack_t;
    sent = sent - ack_t; to_flush = to_flush - ack_t; goal = LESS(goal, ack_t);
    to_send = LESS(to_send, ack_t); to_ask = LESS(to_ask, ack_t);
    asked_ticket = LESS(asked_ticket, ack_t); asked_charge = LESS(asked_charge, ack_c);
    charge = charge - ack_c;
    assert(fetch > ack_t);
    fetch = (fetch == LATEST -> LATEST : fetch - ack_t);
    queue[0].ticket = LESS(queue[0].ticket, ack_t); queue[1].ticket = LESS(queue[1].ticket, ack_t);
    applied_ticket = applied_ticket - ack_t; applied_charge = applied_charge - ack_c;
    bulk_ticket = LESS(bulk_ticket, ack_t); bulk_charge = LESS(bulk_charge, ack_c);
    for (n : 1 .. len(batches)) {
        batches ? t, c, wants, p, result, bulk;
        batches ! t - ack_t, c - ack_c, wants, p, result, bulk
    }
    for (n : 1 .. len(replies)) {
        replies ? t, c, result;
        replies ! t - ack_t, c - ack_c, result
    }
    skip
}

/* fs_fetch_take_reply */
active proctype origin_replies()
{
    do
    :: d_step { replies ? ack_t, ack_c, result; fetch = (result -> LATEST : fetch); rebase() }
    od
}

/* fs_send_advance_all. It rests while a poll would do nothing. */
active proctype origin_poll()
{
    do
    :: d_step { batch_open; send_batch(false); advance() }
    :: d_step { !batch_open && (CAN_ENCODE || MUST_ASK && CAN_FILL); advance() }
    od
}

inline land(pieces)
{
    unapplied = unapplied - pieces;
    owed = LESS(owed, pieces)
}

/* fs_serve_batch and fs_serve_deferred */
active proctype target()
{
    do
    :: d_step {
            !in_bulk && len(batches) > 0 && len(replies) < BUFFERS;
            batches ? t, c, wants, p, result, bulk;
            in_bulk = bulk;
            p = p - bulk;
            land(p);
            bulk_ticket = (bulk -> t : 0); bulk_charge = (bulk -> c : 0);
#ifdef FAULT_BULK_ACKNOWLEDGED_EARLY
            bulk = false;
#endif
            applied_ticket = (bulk -> applied_ticket : t);
            applied_charge = (bulk -> applied_charge : c);
            if
            :: result || wants && !bulk -> replies ! applied_ticket, applied_charge, result
            :: else
            fi
        }
    :: d_step {
            in_bulk && len(replies) < BUFFERS;
            land(1);
            applied_ticket = bulk_ticket; applied_charge = bulk_charge;
            in_bulk = 0; bulk_ticket = 0; bulk_charge = 0;
            replies ! applied_ticket, applied_charge, false
        }
    od
}

/* The origin's end of a bulk message may finish before the target's, or after its reply. */
active proctype transport()
{
    do
    :: d_step { bulk_under_way; bulk_under_way = false }
    od
}

#ifdef STARVATION
ltl served { [] (waiting -> <> !waiting) }
#endif
