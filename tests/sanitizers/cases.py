"""What runs in a sanitizer build. Any report ends the job with a nonzero status."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from armci.script import running, script
from runner import MESSAGES, MIXED, NATIVE, SHARED, Job, Setup, Skip, Test

# Each fault, the sanitizer that must catch it in spite of the suppressions, and what it must say.
PLANTED = [
    ("overflow", "address", r"(?s)heap-buffer-overflow.* in PARMCI_Acc "),
    ("misalignment", "address", r"armci/\w+\.[ch]:.*runtime error: load of misaligned address"),
    ("leak", "address", r"(?s)detected memory leaks.* in PARMCI_Malloc_local "),
    ("race", "thread", r"(?s)ThreadSanitizer: data race.* PARMCI_Get "),
]
PATHS = [(SHARED, 2), (MESSAGES, 2), (MIXED.tiny(), 3)]


def planted(fault: str, sanitizer: str, report: str, setup: Setup) -> None:
    if setup.sanitizer != sanitizer:
        raise Skip(f"it is for the {sanitizer} sanitizer")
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
    yield Job("tests/shim/with_armci", 2, MESSAGES, shim=True)


def tests() -> Iterator[Test]:
    for fault, sanitizer, report in PLANTED:
        yield Test(f"planted {fault}", partial(planted, fault, sanitizer, report))
    for jobs in (armci, shim):
        for test in (job.test() for job in jobs()):
            yield replace(test, name=f"{jobs.__name__} {test.name}")
