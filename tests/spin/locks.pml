/* One member's window lock: control.c, with epoch.c for origins on its node, and stream_sync.c,
 * serve.c and lock_queue.c for the threads of a remote origin. Origins lock and unlock for ever.
 *
 * To keep the states finite, `requested` and each `position` are held as their distance from
 * `released`. Records are served one at a time, since a batch may end between any two.
 *
 * A joiner's patience doubles with each pass of a queued writer, so it comes to outlast any epoch.
 * Here it may run out at any moment until DOUBLINGS passes are counted, and never after that.
 *
 * LOCAL, REMOTE  how many origins of each kind; REMOTE is 1 or 2
 * WATCHED        the origin that must not starve; the local ones come first
 * IMPATIENT      patience may always run out, which must cost nothing but fairness */

#define DOUBLINGS 1
#define ORIGINS (LOCAL + REMOTE)
#ifndef STARVATION
#define WATCHED ORIGINS
#endif

mtype = { SHARED, EXCLUSIVE, JOINING, LOCK, TRANSFER, UNLOCK, GRANT, LATE_GRANT };

/* struct fs_control */
byte writers, readers, joiners, passes;
bit writer_inside;

typedef Request {
    mtype mode;
    short writers_ahead, readers_ahead;
    bit queued, deferring, impatient;
};
Request requests[ORIGINS];

/* The stream. A token is the number of its thread. */
chan records = [4 * REMOTE] of { mtype, byte, mtype, bit };
chan grants = [REMOTE] of { byte, mtype };
byte unserved[ORIGINS];

/* For the checks alone. */
mtype holds[ORIGINS];
byte applied[ORIGINS];
bit waiting;
hidden byte k;

#define NO_WRITER_AHEAD(i) (requests[i].writers_ahead <= 0)
#define AT_THE_HEAD(i) (requests[i].writers_ahead == 0 && requests[i].readers_ahead == 0)
#define READER_MAY(i) NO_WRITER_AHEAD(i)
#define WRITER_MAY(i) (AT_THE_HEAD(i) && joiners == 0 && !writer_inside)
#define MAY_COUNT(i) (requests[i].deferring && (NO_WRITER_AHEAD(i) || requests[i].impatient))
#define COUNTS_AS_PASS(i) (!NO_WRITER_AHEAD(i) && passes < DOUBLINGS)
#define APPLIES(guarded) (!(guarded && lock_deferred))
#define WORTH_A_POLL(i) (waiter[i] && (MAY_COUNT(i) || MAY_ENTER(i)))

#if defined(IMPATIENT) || defined(FAULT_PATIENCE_IS_FIXED)
#undef COUNTS_AS_PASS
#define COUNTS_AS_PASS(i) false
#endif

#ifdef FAULT_WRITER_IGNORES_JOINERS
#undef WRITER_MAY
#define WRITER_MAY(i) AT_THE_HEAD(i)
#endif
#ifdef FAULT_GUARD_IGNORED
#undef APPLIES
#define APPLIES(guarded) true
#endif
#ifdef FAULT_GRANTS_ONLY_ON_ARRIVAL
#undef WORTH_A_POLL
#define WORTH_A_POLL(i) false
#endif
#ifdef FAULT_READERS_PASS_WRITERS
#undef READER_MAY
#undef WRITER_MAY
#define READER_MAY(i) (!writer_inside)
#define WRITER_MAY(i) (NO_WRITER_AHEAD(i) && readers + joiners == 0 && !writer_inside)
#endif

#define MAY_ENTER(i) \
    (requests[i].mode == SHARED && READER_MAY(i) || requests[i].mode == EXCLUSIVE && WRITER_MAY(i) || \
     requests[i].mode == JOINING && !requests[i].deferring && !writer_inside)

/* The two halves of fs_lock_request. */
inline request(i, wanted)
{
    d_step {
        requests[i].mode = wanted;
        requests[i].queued = true;
        requests[i].writers_ahead = writers;
        requests[i].readers_ahead = (wanted == EXCLUSIVE -> readers : 0);
        requests[i].deferring = wanted == JOINING && writers > 0;
        requests[i].impatient = requests[i].deferring && passes < DOUBLINGS;
        writers = writers + (wanted == EXCLUSIVE);
        readers = readers + (wanted == SHARED)
    }
}

inline count_if_undeferred(i)
{
    d_step { joiners = joiners + (requests[i].mode == JOINING && !requests[i].deferring) }
}

/* The two halves of fs_lock_try_acquire. */
inline count_joiner(i)
{
    d_step {
        MAY_COUNT(i);
        passes = passes + COUNTS_AS_PASS(i);
        requests[i].deferring = false;
        requests[i].impatient = false;
        joiners++
    }
}

inline enter(i)
{
    d_step {
        for (k : 0 .. ORIGINS - 1) {
            assert(holds[k] == 0 || holds[k] != EXCLUSIVE && requests[i].mode != EXCLUSIVE)
        }
        holds[i] = requests[i].mode;
        writer_inside = writer_inside || requests[i].mode == EXCLUSIVE;
        passes = (requests[i].mode == EXCLUSIVE -> 0 : passes);
        requests[i].mode = 0;
        requests[i].queued = false;
        requests[i].writers_ahead = 0;
        requests[i].readers_ahead = 0
    }
}

/* The two halves of fs_lock_release. */
inline leave(i, held)
{
    d_step {
        assert(holds[i] == held);
        holds[i] = 0;
        writer_inside = writer_inside && held != EXCLUSIVE;
        joiners = joiners - (held == JOINING)
    }
}

inline pass_on(held)
{
    d_step {
        writers = writers - (held == EXCLUSIVE);
        readers = readers - (held == SHARED);
        for (k : 0 .. ORIGINS - 1) {
            if
            :: requests[k].queued && held == EXCLUSIVE && requests[k].writers_ahead >= 0 ->
                requests[k].writers_ahead--
            :: requests[k].mode == EXCLUSIVE && held == SHARED && requests[k].readers_ahead >= 0 ->
                requests[k].readers_ahead--
            :: else
            fi
        }
        held = 0
    }
}

inline choose_mode()
{
    if
    :: mode = SHARED
    :: mode = EXCLUSIVE
    :: mode = JOINING
    fi;
    waiting = waiting || _pid == WATCHED
}

/* lock, in engine/epoch.c */
active [LOCAL] proctype node_mate()
{
    mtype mode;
    do
    :: atomic { choose_mode(); request(_pid, mode) }
        if
        :: atomic { mode == JOINING && !requests[_pid].deferring -> count_if_undeferred(_pid) }
        :: count_joiner(_pid)
        :: mode != JOINING
        fi;
        atomic { MAY_ENTER(_pid) -> enter(_pid); waiting = waiting && _pid != WATCHED }
        leave(_pid, mode);
        pass_on(mode)
    od
}

inline issue(kind, guarded)
{
    records ! kind, _pid, mode, guarded;
    unserved[_pid]++
}

/* fs_stream_lock, and then the unlock and its flush. */
active [REMOTE] proctype remote_thread()
{
    mtype mode, grant;
    bit with_unlock;
    do
    :: atomic {
            choose_mode();
            issue(LOCK, false);
            issue(TRANSFER, true);
            if
            :: with_unlock = true; issue(UNLOCK, true)
            :: skip
            fi
        }
        atomic {
            grants ?? eval(_pid), grant;
            if
            :: grant == LATE_GRANT -> issue(TRANSFER, false); with_unlock = false
            :: else
            fi;
            grant = 0
        }
        if
        :: d_step { !with_unlock; issue(UNLOCK, false) }
        :: with_unlock
        fi;
        d_step {
            unserved[_pid] == 0;
            assert(applied[_pid] == 1 && holds[_pid] == 0);
            applied[_pid] = 0; mode = 0; with_unlock = 0;
            waiting = waiting && _pid != WATCHED
        }
    od
}

/* fs_lock_try_acquire, and the answer if it succeeds. */
inline take(i, answer)
{
    if
    :: count_joiner(i)
    :: !requests[i].deferring || !NO_WRITER_AHEAD(i)
    fi;
    d_step {
        waiter[i] = !MAY_ENTER(i);
        lock_deferred = (answer == GRANT -> waiter[i] : lock_deferred);
        if
        :: !waiter[i] -> enter(i); grants ! i, answer
        :: else
        fi
    }
}

inline grant_if_waiting(i)
{
    if
    :: waiter[i] -> take(i, LATE_GRANT)
    :: else
    fi
}

/* poll: fs_lock_queue_grant, and then serve_record. It rests while a poll would do nothing. */
active proctype target()
{
    mtype kind, mode;
    byte who;
    bit guarded, lock_deferred, waiter[ORIGINS];
    do
    :: len(records) > 0 || WORTH_A_POLL(LOCAL) || WORTH_A_POLL(ORIGINS - 1) ->
        grant_if_waiting(LOCAL);
#if REMOTE == 2
        grant_if_waiting(LOCAL + 1);
#endif
        if
        :: empty(records)
        :: atomic {
                records ? kind, who, mode, guarded;
                if
                :: kind == LOCK -> request(who, mode)
                :: kind == TRANSFER && APPLIES(guarded) -> assert(holds[who]); applied[who]++
                :: kind == UNLOCK && APPLIES(guarded) -> leave(who, mode)
                :: else -> kind = 0
                fi
            }
            if
            :: kind == LOCK -> count_if_undeferred(who); take(who, GRANT)
            :: kind == UNLOCK -> pass_on(mode)
            :: else
            fi;
            d_step { unserved[who]--; kind = 0; who = 0; mode = 0; guarded = 0 }
        fi
    od
}

#ifdef STARVATION
ltl served { [] (waiting -> <> !waiting) }
#endif
