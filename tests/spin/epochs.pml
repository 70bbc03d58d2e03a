/* Fences, and post, start, complete and wait, on a window that has gates: api/epoch/active.c,
 * engine/epoch.c and engine/remote/gates.c.
 *
 * All ranks follow one script, and every script of ROUNDS rounds is tried. In a round one origin puts
 * to one target, or reads it in a passive epoch straight after a fence. A put must land while its
 * target's epoch is open, the target must have it when that epoch ends, and so must a passive read.
 * With MATES, ranks 0 and 1 reach each other by loads and stores.
 *
 * With THREADS, rank 0 asks until each gate is open, and its streams must never be held. Credit and
 * the cache are left out: a held stream only stays unacknowledged, as flush.pml's do at a slow target. */

#define STREAM(from, to) streams[(from) * RANKS + (to)]
#ifdef MATES
#define ARE_MATES(a, b) ((a) + (b) == 1)
#else
#define ARE_MATES(a, b) false
#endif
/* The barrier has two rounds, at distances 1 and 2. */
#define IS_SIGNALLED(from, to) (((from) + 1) % RANKS == (to) || ((from) + 2) % RANKS == (to))
#define COMPLETE 2
#ifdef THREADS
#define IS_THREADED(rank) ((rank) == 0)
#else
#define IS_THREADED(rank) false
#endif
#ifdef FAULT_THREADS_DO_NOT_ASK
#define ASKS(rank) false
#else
#define ASKS(rank) IS_THREADED(rank)
#endif

mtype = { FENCE, POST, PASSIVE, PUT, READ, ASK, SIGNAL, FENCE_GATE, POST_GATE };
chan streams[RANKS * RANKS] = [8] of { mtype, byte };

mtype kind[ROUNDS + 1];
byte origin[ROUNDS + 1], target[ROUNDS + 1];

byte open_round[RANKS]; /* the round whose puts may land, or 0 */
byte memory[RANKS];     /* the last round whose put has landed */
byte fences[RANKS], counters[RANKS * 3];
byte posts[RANKS * RANKS]; /* by target and origin */
bool answered[RANKS];

inline land(rank, number) { assert(open_round[rank] == number); memory[rank] = number }
inline read(rank, number) { assert(target[number - 1] != rank || memory[rank] >= number - 1) }

inline pass_gate(is_open) { assert(is_open || !IS_THREADED(from)); is_open }

proctype serve(byte from, to) {
    mtype record;
    byte value;
end: do
    :: atomic {
        STREAM(from, to) ? record, value;
        if
        :: record == PUT -> land(to, value)
        :: record == READ -> read(to, value); answered[from] = true
        :: record == ASK -> answered[from] = true
        :: record == SIGNAL -> counters[to * 3 + value]++
        :: record == FENCE_GATE -> pass_gate((fences[to] >= value))
        :: record == POST_GATE -> pass_gate((posts[to * RANKS + from] > 0));
            posts[to * RANKS + from]--
        fi;
        record = 0; value = 0 }
    od
}

inline issue(to, record, value) {
    atomic {
        if
        :: ungated[to] -> STREAM(me, to) ! FENCE_GATE, fences[me]; ungated[to] = false
        :: else
        fi;
        STREAM(me, to) ! record, value
    }
}

inline signal(to, counter) {
    if
    :: atomic { ARE_MATES(me, to) -> counters[(to) * 3 + counter]++ }
    :: atomic { !ARE_MATES(me, to) -> issue(to, SIGNAL, counter) }
    fi
}

inline collect(counter) { atomic { counters[me * 3 + counter] > 0 -> counters[me * 3 + counter]-- } }
inline await_answer() { atomic { answered[me] -> answered[me] = false } }

inline pass_fence() {
    d_step { fences[me]++; for (i : 0 .. RANKS - 1) { ungated[i] = !ASKS(me) } }
#ifdef THREADS
    for (i : 1 .. RANKS - 1) { !ASKS(me) || fences[i] >= fences[me] }
#endif
#if defined MATES && !defined FAULT_MATES_ARE_NOT_AWAITED
    me > 1 || fences[1 - (me & 1)] >= fences[me]
#endif
}

inline put() {
    if
    :: atomic { ARE_MATES(me, target[round]) -> land(target[round], round) }
    :: atomic { !ARE_MATES(me, target[round]) -> issue(target[round], PUT, round) }
    fi
}

inline end_exposure() {
    d_step { assert(me != target[round] || memory[me] == round); open_round[me] = 0 }
}

inline fence_round() {
    open_round[me] = round;
    pass_fence(); /* MPI_MODE_NOPRECEDE */
    if
    :: me == origin[round] ->
        put();
#ifndef FAULT_NEVER_FLUSHES
        if
        :: !ARE_MATES(me, target[round]) && !IS_SIGNALLED(me, target[round]) ->
            issue(target[round], ASK, 0); await_answer()
        :: else
        fi
#endif
    :: else
    fi;
    signal((me + 1) % RANKS, 0); collect(0);
    signal((me + 2) % RANKS, 1); collect(1);
    pass_fence();
#ifdef FAULT_ONLY_OPENING_FENCES_GATE
    d_step { for (i : 0 .. RANKS - 1) { ungated[i] = false } }
#endif
    end_exposure()
}

inline post_round() {
    if
    :: me == target[round] ->
        d_step { open_round[me] = round; posts[me * RANKS + origin[round]]++ }
        collect(COMPLETE);
        end_exposure()
    :: me == origin[round] ->
        if
        :: atomic { ARE_MATES(me, target[round]) && posts[target[round] * RANKS + me] > 0 ->
            posts[target[round] * RANKS + me]-- }
        :: !ARE_MATES(me, target[round]) ->
#ifdef THREADS
            if /* The query follows the last epoch's gate, which has used up the last post. */
            :: ASKS(me) ->
                issue(target[round], ASK, 0); await_answer(); posts[target[round] * RANKS + me] > 0
            :: else
            fi;
#endif
#ifndef FAULT_POST_HAS_NO_GATE
            issue(target[round], POST_GATE, 0)
#endif
        fi;
        put();
        signal(target[round], COMPLETE)
    :: else
    fi
}

inline passive_round() {
    if
    :: me == origin[round] && ARE_MATES(me, target[round]) -> read(target[round], round)
    :: me == origin[round] && !ARE_MATES(me, target[round]) ->
        issue(target[round], READ, round); await_answer()
    :: else
    fi
}

proctype rank(byte me) {
    byte round, i;
    bool ungated[RANKS];
    for (round : 1 .. ROUNDS) {
        if
        :: kind[round] == FENCE -> fence_round()
        :: kind[round] == POST -> post_round()
        :: kind[round] == PASSIVE -> passive_round()
        fi
    }
}

init {
    byte i, j;
    atomic {
        for (i : 1 .. ROUNDS) {
            if
            :: kind[i] = FENCE
            :: kind[i] = POST
            :: kind[i - 1] == FENCE -> kind[i] = PASSIVE
            fi;
            select (j : 0 .. RANKS - 1);
#if !defined MATES && !defined THREADS
            j = (i == 1 -> 0 : j); /* the ranks are alike, so rank 0 may as well begin */
#endif
            origin[i] = j;
            select (j : 1 .. RANKS - 1);
            target[i] = (origin[i] + j) % RANKS
        }
        for (i : 0 .. RANKS - 1) {
            run rank(i);
            for (j : 0 .. RANKS - 1) {
                if
                :: i != j && !ARE_MATES(i, j) -> run serve(i, j)
                :: else
                fi
            }
        }
    }
}
