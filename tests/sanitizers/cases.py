"""What runs in a sanitizer build. Any report ends the job with a nonzero status."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from armci.script import running, script
from cache import cases as cache
from hangs import cases as hangs
from runner import MESSAGES, MIXED, NATIVE, SHARED, TWO_HOSTS, Job, Setup, Skip, Test
from shim.cases import OFFLOADS

# Each fault, the sanitizer that must catch it in spite of the suppressions, and what it must say.
PLANTED = [
    ("overflow", "address", r"(?s)heap-buffer-overflow.* in PARMCI_Acc "),
    ("misalignment", "address", r"armci/\w+\.[ch]:.*runtime error: load of misaligned address"),
    ("leak", "address", r"(?s)detected memory leaks.* in PARMCI_Malloc_local "),
    ("race", "thread", r"(?s)ThreadSanitizer: data race.* PARMCI_Get "),
]
PATHS = [(SHARED, 2), (MESSAGES, 2), (MESSAGES.tiny(), 2), (MIXED, 3)]
WIRES = [MESSAGES.on_mpi(), MESSAGES.by_rdma()]


def planted(fault: str, sanitizer: str, report: str, setup: Setup) -> None:
    if setup.sanitizer != sanitizer:
        raise Skip(f"it is for the {sanitizer} sanitizer")
    if fault == "leak" and setup.mpi != "mpich":
        raise Skip("leaks are looked for on MPICH")
    Job("tests/sanitizers/planted", 1, args=[fault], expect=report, fails=True).run(setup)


def armci() -> Iterator[Job]:
    for place, ranks in [*PATHS, (NATIVE, 2)]:
        yield running("features", "features", ranks, place)
        steps = "mpi_init nested_inits repeated_inits verdict mpi_finalize"
        yield script("restarts", steps, 2, place)
        steps = "init_threads threads_share_a_mutex threads_draw_tickets random_program finish"
        job = script("random program with threads", steps, ranks, place)
        yield job.given(TEST_THREADS="2", TEST_OPERATIONS="4000")


def shim() -> Iterator[Job]:
    env = {"TEST_WIDEST_PATCH": "64", "TEST_OPERATIONS": "20000"}
    for place, ranks in PATHS:
        for program in ("rma", "threads", "model"):
            yield Job(f"tests/shim/{program}", ranks, place, env=env, shim=True)
    yield Job("tests/shim/offload", 2, SHARED, OFFLOADS, shim=True, label="on")
    yield Job("tests/shim/with_armci", 2, MESSAGES, shim=True)


def extras() -> Iterator[Job]:
    """The other wires, the profile, hang reports, fork, the cache, gates and idle connections."""
    for place in WIRES:
        yield running("random program", "random_program", 2, place).given(TEST_OPERATIONS="4000")
        yield Job("tests/shim/model", 2, place, env={"TEST_OPERATIONS": "4000"}, shim=True)
    for place in (MESSAGES, NATIVE):
        yield running("profiled", "traffic mutexes_exclude", 2, place).given(FARSIDE_STATS="1")
    job = running("census", "outlast_the_timeout traffic", 3, MIXED).given(FARSIDE_TIMEOUT="0.1")
    yield replace(job, expect="(?s)(?=.*ranks are waiting)(?=.*No Errors)")
    yield replace(hangs.ring(hangs.MPI, 2, SHARED).job, expect="deadlock of 2 ranks")
    # A child has none of the other threads, so whatever they point to would count as leaked.
    no_leaks = {"LSAN_OPTIONS": "detect_leaks=0"}
    yield Job("tests/transparency/with_armci", 2, SHARED, ["fork"], no_leaks)
    for mode in ("revalidate", "barrier"):
        yield cache.job("armci", "random_program", 3, MIXED, FARSIDE_CACHE=mode, TEST_PHASES="20")
    yield Job("tests/shim/epochs", 3, MESSAGES, ["random_epochs"], shim=True)
    job = running("reconnecting", "random_program", 2, TWO_HOSTS.as_large())
    yield job.given(TEST_OPERATIONS="4000")


def clean(job: Job, setup: Setup) -> None:
    """The thread sanitizer misses an ordering that passes through a node-mate. That happens when
    this rank serves a peer and also shares memory with one, so it is spared those paths.
    It also misses one that leaves by UCX and returns by MPI, so its jobs use MPI's wire."""
    if setup.sanitizer == "thread" and job.place.wire == "rdma":
        raise Skip("the thread sanitizer cannot see an ordering that passes through UCX")
    if setup.sanitizer == "thread":
        setup = replace(setup, wire="mpi")
    if setup.sanitizer == "thread" and job.place is MIXED:
        raise Skip("the thread sanitizer cannot see the node-mate's part")
    if setup.sanitizer == "thread" and job.place is SHARED and job.shim:
        job = replace(job, env={**job.env, "FARSIDE_CROSS_MEMORY": "off"})
    job.run(setup)


def tests() -> Iterator[Test]:
    for fault, sanitizer, report in PLANTED:
        yield Test(f"planted {fault}", partial(planted, fault, sanitizer, report))
    for jobs in (armci, shim, extras):
        for job in jobs():
            yield Test(f"{jobs.__name__} {job.test().name}", partial(clean, job))
