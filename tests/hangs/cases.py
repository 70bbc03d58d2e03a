"""Runs programs that hang, and reads what they say. TEST_FULL=1 adds the runs that take minutes."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from runner import MESSAGES, MIXED, NATIVE, SHARED, TWO_HOSTS, Job, Place, Setup, Test
from runner import FULL, NATIVE_HOSTS, require

MPI, ARMCI = "tests/hangs/mpi_hangs", "tests/hangs/armci_hangs"
ENDS_AT_DEADLOCK = {"FARSIDE_TIMEOUT": "0.1", "FARSIDE_ON_DEADLOCK": "abort"}
ENDS_AT_TIMEOUT = {"FARSIDE_TIMEOUT": "0.5", "FARSIDE_ON_TIMEOUT": " Abort "}
# The program's call that needs a lock: a remote one is taken late.
LOCKING = "in MPI_Win_(lock|flush)"
WAITED = r"ha(s waited|ve waited up to) [0-9.]+ s"


@dataclass(frozen=True)
class Hang:
    job: Job
    lines: Sequence[str]  # regular expressions, each for the end of a line of Farside's
    deadlocks: int = 0  # how many it must announce
    silent: bool = False

    def run(self, setup: Setup) -> None:
        result = self.job.run(setup)
        for line in self.lines:
            found = re.search(rf"^farside: rank \d+: +{line}$", result.output, re.MULTILINE)
            require(found, f"no line /{line}/ in\n{result}")
        count = len(re.findall(r": deadlock of", result.output))
        require(count == self.deadlocks, f"{count} deadlocks, not {self.deadlocks}, in\n{result}")
        require(not self.silent or result.output.strip() == "No Errors", f"not silent:\n{result}")

    def test(self) -> Test:
        return Test(self.job.test().name, self.run)


def job(program: str, case: str, ranks: int, place: Place, env: dict[str, str]) -> Job:
    shim = program == MPI
    return Job(program, ranks, place, [case], env, shim, expect="", fails=True, seconds=30)


def healthy(program: str, case: str, ranks: int, place: Place, env: dict[str, str]) -> Job:
    return replace(job(program, case, ranks, place, env), expect="No Errors", fails=False)


def deadlock(program: str, case: str, ranks: int, place: Place, *lines: str) -> Hang:
    ending = "ending the job, because FARSIDE_ON_DEADLOCK=abort"
    return Hang(job(program, case, ranks, place, ENDS_AT_DEADLOCK), [*lines, ending], deadlocks=1)


def timeout(program: str, case: str, ranks: int, place: Place, *lines: str) -> Hang:
    ending = "ending the job, because FARSIDE_ON_TIMEOUT=abort"
    return Hang(job(program, case, ranks, place, ENDS_AT_TIMEOUT), [*lines, ending])


def ring(program: str, ranks: int, place: Place) -> Hang:
    lines = [f"deadlock of {ranks} ranks:"]
    for rank in range(ranks):
        after = (rank + 1) % ranks
        lock = f'{LOCKING} for an exclusive lock on rank {after} of window "halo"'
        wait = lock if program == MPI else f"in ARMCI_Lock for mutex 1 of rank {after}"
        lines.append(f"rank {rank} waits {wait}, held by rank {after}")
    return deadlock(program, "ring", ranks, place, *lines)


def rings() -> Iterator[Hang]:
    """Test hosts have the same number of ranks each, so the ring of five there leaves one out."""
    for program in (MPI, ARMCI):
        yield ring(program, 2, SHARED)
        yield ring(program, 5, MIXED if program == MPI else SHARED)
        yield ring(program, 2, TWO_HOSTS.on_mpi())
        five = ring(program, 5, TWO_HOSTS)
        yield replace(five, job=replace(five.job, ranks=6, env={**five.job.env, "TEST_RING": "5"}))
    yield ring(ARMCI, 5, NATIVE)
    yield ring(ARMCI, 2, NATIVE_HOSTS)
    both = ring(ARMCI, 2, MESSAGES)
    yield replace(both, job=replace(both.job, shim=True, label="ring under the shim"))

    lone = ring(MPI, 2, MESSAGES)
    env = {**lone.job.env, "TEST_THREADED": "1"}
    yield replace(lone, job=replace(lone.job, env=env, label="ring, threads allowed but unused"))

    once = ring(MPI, 3, SHARED)
    env = {"FARSIDE_TIMEOUT": "0.1", "TEST_END_SECONDS": "4"}
    yield Hang(replace(once.job, env=env, label="ring, reported once"), once.lines[:-1], 1)


def other_deadlocks() -> Iterator[Hang]:
    lock = f"{LOCKING} for an exclusive lock on rank 2 of window"
    yield deadlock(
        MPI, "crossed_at_a_busy_host", 3, MESSAGES,
        rf'rank 0 waits {lock} "right\?\[2J\?%s", held by rank 1',
        f'rank 1 waits {lock} "left", held by rank 0',
    )
    yield deadlock(
        MPI, "reader_behind_a_writer", 3, MESSAGES.on_mpi(),
        'rank 1 waits .* shared lock on rank 0 of window "table", behind a queued writer, '
        "held by rank 0",
        f'rank 2 {WAITED} .* exclusive lock on rank 0 of window "table", held by rank 0; .*',
    )
    yield deadlock(
        MPI, "barrier_under_a_lock", 4, SHARED,
        "rank 0 waits in MPI_Barrier, missing rank 1; so do ranks 2-3",
        'rank 1 waits in MPI_Win_lock for a shared lock on rank 1 of window "halo", held by rank 0',
    )
    yield deadlock(
        MPI, "fence_against_finalize", 3, MIXED,
        'rank [01] waits in MPI_Win_fence on window "halo", missing rank 2; so does rank [01]',
        "rank 2 waits .*for the other ranks to finalize, missing rank . and rank .",
    )
    yield deadlock(
        MPI, "start_before_post", 2, MESSAGES,
        'rank 0 waits in MPI_Win_complete for a get on window "halo", missing rank 1',
    )
    yield deadlock(
        ARMCI, "barrier_under_a_mutex", 2, NATIVE,
        "rank 0 waits in ARMCI_Barrier, missing rank 1",
        "rank 1 waits in ARMCI_Lock for mutex 0 of rank 1, held by rank 0",
    )
    for place in (SHARED, NATIVE):
        yield deadlock(
            ARMCI, "allocation_against_barrier", 3, place,
            "rank 1 waits in ARMCI_Malloc_group .*, missing rank 2",
            "rank 2 waits in armci_msg_group_barrier, missing rank 1",
        )


def slow_ranks() -> Iterator[Hang]:
    for place in (SHARED, MESSAGES):
        yield timeout(
            MPI, "slow_holder", 3, place,
            f'still waiting .* lock, peer rank 0, window 1 "halo", {LOCKING}, held by rank 2',
            f'ranks 0-1 {WAITED} {LOCKING} for an exclusive lock on rank 0 of window "halo", '
            "held by rank 2; rank 2 does not answer",
        )
    yield timeout(
        ARMCI, "slow_holder", 4, SHARED,
        f"ranks 0-2 {WAITED} in ARMCI_Lock for mutex 0 of rank 3, held by rank 3; "
        "rank 3 does not answer",
    )
    yield timeout(
        MPI, "slow_to_fence", 4, MIXED,
        f'ranks 0, 2-3 {WAITED} in MPI_Win_fence on window "halo", missing rank 1; .*',
    )
    yield timeout(
        MPI, "slow_to_create", 3, SHARED,
        f"ranks 0, 2 {WAITED} in MPI_Win_allocate .*, missing rank 1; rank 1 does not answer",
    )
    yield timeout(
        MPI, "slow_to_complete", 4, MIXED,
        f'rank 0 {WAITED} in MPI_Win_wait for MPI_Win_complete on window "halo", missing rank 2;.*',
    )
    alone = Place("no-thread", {**MESSAGES.env, "FARSIDE_PROGRESS": "none"})
    yield timeout(
        ARMCI, "get_from_a_slow_rank", 2, alone,
        f"rank 0 {WAITED} in ARMCI_GetValueInt for a get with rank 1.*; rank 1 does not answer",
    )


def healthy_jobs() -> Iterator[Hang]:
    env = {**ENDS_AT_DEADLOCK, "TEST_WORK_SECONDS": "3"}
    yield Hang(healthy(MPI, "slow_holder", 2, TWO_HOSTS, env), ["rank 0 .*held by rank 1; .*"])
    undone = healthy(MPI, "threads_undo_a_ring", 2, SHARED, {**env, "TEST_THREADED": "1"})
    yield Hang(undone, ["possible deadlock of 2 ranks, unless another of their threads ends it:"])


def bad_settings() -> Iterator[Hang]:
    alone = replace(job(MPI, "nothing", 1, SHARED, {"FARSIDE_ON_TIMEOUT": "abort"}), label="bad")
    yield Hang(alone, ["FARSIDE_ON_TIMEOUT=abort needs a timeout; set FARSIDE_TIMEOUT=SECONDS too"])


def with_nothing_set() -> Iterator[Hang]:
    places = (SHARED, TWO_HOSTS) if FULL else ()
    for place in places:
        for program in (MPI, ARMCI):
            stuck = ring(program, 2, place)
            plain = replace(stuck.job, env={"TEST_END_SECONDS": "40"}, seconds=60)
            yield Hang(replace(plain, label="ring by default"), stuck.lines[:-1], 1)
            slow = healthy(program, "slow_holder", 2, place, {"TEST_WORK_SECONDS": "180"})
            yield Hang(replace(slow, seconds=240, label="three minutes"), [], silent=True)


def one_rank_without_the_shim(setup: Setup) -> None:
    """Only the first of the two programs on the launcher's line is under `farside run`."""
    first = job(MPI, "nothing", 1, SHARED, ENDS_AT_TIMEOUT)
    second = [":", "-n", "1", str(setup.build / MPI), "nothing"]
    line = "still waiting .* The likely cause is a rank that was started without the shim: .*"
    Hang(replace(first, args=["nothing", *second]), [line]).run(setup)


def tests() -> Iterator[Test]:
    yield replace(Job("tests/hangs/graph", 1).test(), once_with="mpich")
    yield from (hang.test() for hang in (*rings(), *with_nothing_set()))
    # Both MPIs carry a census for the rings, and the rest differ from those only above MPI.
    rest = (*other_deadlocks(), *slow_ranks(), *healthy_jobs(), *bad_settings())
    for hang in rest:
        yield replace(hang.test(), once_with="mpich" if hang.job.program == ARMCI else "openmpi")
    yield Test("one rank without the shim", one_rank_without_the_shim)
