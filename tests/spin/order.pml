/* The order in which deferred locks are acquired: passive.c, access.c and lock_order.c of the shim's
 * API, on two ranks with two windows. Each member's lock is taken as given; locks.pml checks that.
 *
 * Every thread runs a program that cannot deadlock if locks are acquired at once. It locks the second
 * window, alone or after the first, uses them in any order with MPI_Win_flush_all in between, and unlocks.
 *
 * THREADS  on each rank. One may lock either member, or all. Of two, each locks a member of its own. */

#define RANKS 2
#define WINDOWS 2
#define NONE 255
#define ALL RANKS
#define MEMBER(w, t) ((w) * RANKS + (t))
#define ACCESS(w, t) access[rank * WINDOWS * RANKS + MEMBER(w, t)]
#define STASHED(w) stashed[rank * WINDOWS + (w)]

#define MAY_STASH (THREADS == 1)
#define LOCK_KEEPS_ORDER(w) true
#define LOCK_ALL_KEEPS_ORDER true
#define LAZY_LOCKS_ARE_DEFERRED true
#define FLUSH_ALL_OPENS(w, t) (STASHED(w) == t)

#ifdef FAULT_ORDER_WITHIN_A_WINDOW
#undef LOCK_KEEPS_ORDER
#define LOCK_KEEPS_ORDER(w) (deferred_window == w)
#endif
#ifdef FAULT_LOCK_ALL_JUMPS_AHEAD
#undef LOCK_ALL_KEEPS_ORDER
#define LOCK_ALL_KEEPS_ORDER false
#endif
#ifdef FAULT_LAZY_LOCKS_FORGOTTEN
#undef LAZY_LOCKS_ARE_DEFERRED
#define LAZY_LOCKS_ARE_DEFERRED false
#endif
#ifdef FAULT_THREADS_STASH
#undef MAY_STASH
#define MAY_STASH true
#endif
#ifdef FAULT_FLUSH_ALL_OPENS_EVERY_LOCK
#undef FLUSH_ALL_OPENS
#define FLUSH_ALL_OPENS(w, t) (ACCESS(w, t) == DEFERRED || ACCESS(w, t) == WITH_STASH)
#endif

mtype = { CHANGING, DEFERRED, WITH_STASH, EXCLUSIVE, SHARED };

/* struct fs_win, on each rank. An access of 0 is closed. */
mtype access[RANKS * WINDOWS * RANKS];
byte stashed[RANKS * WINDOWS] = NONE;

/* The members' locks. */
bit writer[WINDOWS * RANKS];
byte readers[WINDOWS * RANKS];

inline take_exclusive(w, t)
{
    d_step {
        !writer[MEMBER(w, t)] && readers[MEMBER(w, t)] == 0;
        writer[MEMBER(w, t)] = true;
        ACCESS(w, t) = EXCLUSIVE;
        STASHED(w) = (STASHED(w) == t -> NONE : STASHED(w))
    }
}

inline take_shared(w, t)
{
    if
    :: d_step {
            ACCESS(w, t) == 0 && !writer[MEMBER(w, t)];
            readers[MEMBER(w, t)]++;
            ACCESS(w, t) = SHARED
        }
    :: ACCESS(w, t) == SHARED
    fi
}

/* fs_access_open, outside MPI_Win_lock_all. It waits while another thread has claimed the target. */
inline open(w, t)
{
    if
    :: atomic { ACCESS(w, t) == DEFERRED || ACCESS(w, t) == WITH_STASH -> ACCESS(w, t) = CHANGING }
        take_exclusive(w, t)
    :: ACCESS(w, t) == 0 || ACCESS(w, t) == EXCLUSIVE
    fi
}

/* fs_access_acquire_deferred */
inline acquire_deferred(even_lazy_locks)
{
    if
    :: deferred_window != NONE && deferred_member != ALL ->
        open(deferred_window, deferred_member);
        deferred_window = NONE
    :: deferred_window != NONE && deferred_member == ALL && even_lazy_locks ->
        take_shared(deferred_window, 0);
        take_shared(deferred_window, 1);
        deferred_window = NONE
    :: else
    fi
}

inline lock(w)
{
    if
    :: atomic { THREADS == 2 -> locked[w] = _pid / RANKS }
    :: atomic { THREADS == 1 -> select(choice : 0 .. ALL); locked[w] = choice; choice = 0 }
    fi;
    if
    :: (locked[w] == ALL -> LOCK_ALL_KEEPS_ORDER : LOCK_KEEPS_ORDER(w)) -> acquire_deferred(true)
    :: else -> deferred_window = NONE
    fi;
    if
    :: locked[w] == rank -> take_exclusive(w, rank)
    :: d_step {
            locked[w] == 1 - rank;
            ACCESS(w, locked[w]) = DEFERRED;
            deferred_window = w;
            deferred_member = locked[w]
        }
    :: locked[w] == ALL ->
        take_shared(w, rank);
        d_step { deferred_window = (LAZY_LOCKS_ARE_DEFERRED -> w : NONE); deferred_member = ALL }
    fi
}

/* fs_access_issue. A lock on one member may guard other data, which the planted faults of order
 * leave out, so that they show what the order alone prevents. */
inline operate(w)
{
#if !defined(FAULT_ORDER_WITHIN_A_WINDOW) && !defined(FAULT_LOCK_ALL_JUMPS_AHEAD)
    if
    :: deferred_window != w -> acquire_deferred(false)
    :: else
    fi;
#endif
    if
    :: locked[w] == ALL -> take_shared(w, 1 - rank)
    :: d_step {
            locked[w] != ALL && MAY_STASH && ACCESS(w, locked[w]) == DEFERRED && STASHED(w) == NONE;
            ACCESS(w, locked[w]) = WITH_STASH;
            STASHED(w) = locked[w]
        }
    :: locked[w] != ALL -> open(w, locked[w]); assert(writer[MEMBER(w, locked[w])])
    fi
}

inline flush_all(w)
{
    acquire_deferred(false);
    if
    :: FLUSH_ALL_OPENS(w, 1 - rank) -> open(w, 1 - rank)
    :: else
    fi
}

inline give_back(w, t)
{
    writer[MEMBER(w, t)] = writer[MEMBER(w, t)] && ACCESS(w, t) != EXCLUSIVE;
    readers[MEMBER(w, t)] = readers[MEMBER(w, t)] - (ACCESS(w, t) == SHARED);
    ACCESS(w, t) = 0
}

inline unlock(w)
{
    if
    :: deferred_window == w -> deferred_window = NONE
    :: else -> acquire_deferred(false)
    fi;
    if
    :: locked[w] == ALL -> d_step { give_back(w, 0); give_back(w, 1); locked[w] = 0 }
    :: else ->
        open(w, locked[w]);
        d_step { give_back(w, locked[w]); locked[w] = 0 }
    fi
}

active [RANKS * THREADS] proctype thread()
{
    byte rank = _pid % RANKS, choice;
    byte locked[WINDOWS]; /* the member, or ALL */
    byte deferred_window = NONE, deferred_member; /* struct fs_deferred_lock */
    if
    :: true -> lock(0)
    :: true -> lock(1); operate(1); flush_all(1); unlock(1); goto done
    fi;
    lock(1);
    if
    :: true -> operate(0); flush_all(0); operate(1)
    :: true -> operate(1); flush_all(1); operate(0)
    fi;
    if
    :: true -> unlock(1); unlock(0)
    :: true -> unlock(0); unlock(1)
    fi;
done:
    skip
}
