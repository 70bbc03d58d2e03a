"""The cache gives right data in each mode, saves traffic, and stops a broken promise."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from runner import MESSAGES, MIXED, TWO_HOSTS, Job, Place, Setup, Test, require

BARRIER = {"FARSIDE_CACHE": "barrier"}
SMALL = {"FARSIDE_CACHE_SIZE": "160K"}  # one set of eight lines
MIB = 1 << 20


def job(api: str, case: str, ranks: int, place: Place, **env: str) -> Job:
    settings = (f"{name.split('_', 1)[1].lower()}={value}" for name, value in env.items())
    label = " ".join([case, *settings])
    return Job(f"tests/cache/{api}", ranks, place, [case], env, shim=api == "mpi", label=label)


def random_programs(api: str) -> Iterator[Job]:
    run = partial(job, api, "random_program")
    yield run(2, TWO_HOSTS, TEST_COUNTERS="1")
    yield run(4, MIXED.on_mpi(), TEST_GROUPS="2", **SMALL)
    yield run(2, MESSAGES.tiny(), TEST_THREADS="2", TEST_PHASES="10")
    yield run(4, TWO_HOSTS, **BARRIER)
    yield run(4, MIXED, TEST_GROUPS="2", **BARRIER, **SMALL)
    yield run(3, MIXED.on_mpi(), TEST_THREADS="2", TEST_PHASES="30", **BARRIER)
    yield run(3, MIXED.tiny(), TEST_PHASES="10", **BARRIER)
    yield run(2, MESSAGES.by_rdma(), **BARRIER)


def broken_promises(api: str) -> Iterator[Job]:
    stale = r'^farside: rank 1: stale read: rank 0 took bytes {} of .* window \d+ "cells" from '
    damaged = {"FARSIDE_CACHE_SIZE": str(4 * MIB)}
    blind = {"TEST_COUNTERS": "1", "TEST_BLIND": "1"}
    plain: dict[str, str] = {}
    for case, env, expect in [
        ("spin_on_a_word", plain, stale.format("400 to 408")),
        ("read_once_after_a_counter", plain, stale.format("400 to 408")),
        ("a_line_is_damaged", damaged, stale.format("0 to 16384")),
        ("random_program", blind, "stale read: .* FARSIDE_CACHE=revalidate"),
    ]:
        yield replace(job(api, case, 2, MESSAGES, **env, **BARRIER), fails=True, expect=expect)
    cases = ["spin_on_a_word", "read_once_after_a_counter", "a_line_is_damaged"]
    yield replace(job(api, "no promise", 2, MESSAGES, **damaged), args=cases)
    yield job(api, "spin_on_a_word", 2, MESSAGES, TEST_WITHDRAW="1", **BARRIER)


def traffic(base: Job, most_messages: int, least_bytes: int, most_bytes: int, setup: Setup) -> None:
    result = replace(base, env={**base.env, "FARSIDE_STATS": "1"}).run(setup)
    found = re.findall(r"(?m)^send +messages +(\d+) +(\d+)", result.output)[0]
    messages, size = map(int, found)
    require(messages <= most_messages and least_bytes <= size <= most_bytes, result)


def savings(api: str) -> Iterator[Test]:
    """The data is 1 MiB, and half of the ranks read it."""
    again, short = partial(job, api, "read_again_and_again"), "read_short_neighbours"
    for base, most_messages, least, most in [
        (again(2, MESSAGES, FARSIDE_CACHE="off"), 2000, 20, 21),
        (again(4, MIXED), 2000, 1, 1.2),
        (job(api, short, 4, MIXED, **BARRIER), 600, 1, 1.9),
        (job(api, short, 2, MESSAGES.on_mpi(), TEST_PROMISE="1"), 300, 1, 1.3),
        # A round trip for each of the 64 lines would take 128 messages.
        (job(api, short, 2, MESSAGES.on_ucx(), **BARRIER), 70, 1, 1.3),
        # A check for each read would take 2.3 MiB.
        (job(api, "read_one_cell_many_times", 2, MESSAGES, **BARRIER), 600, 0.01, 0.1),
        (job(api, "read_scattered_cells", 2, MESSAGES, **BARRIER), 100, 0.2, 0.3),
        # Without backing off, this would read 20 MiB ahead.
        (job(api, "read_one_word_of_each_line", 2, MESSAGES, **BARRIER, **SMALL), 3000, 1, 3),
    ]:
        check = partial(traffic, base, most_messages, int(least * MIB), int(most * MIB))
        yield Test(base.test().name, check)


def tests() -> Iterator[Test]:
    """The cache never calls MPI, so each API is run on one library."""
    for api, mpi in [("armci", "mpich"), ("mpi", "openmpi")]:
        jobs = [*random_programs(api), *broken_promises(api)]
        jobs += [job(api, "windows_come_and_go", 3, MIXED, **BARRIER)]
        jobs += [job(api, "a_mate_is_stopped", 3, MIXED, **BARRIER)]
        for test in (*(one.test() for one in jobs), *savings(api)):
            yield replace(test, once_with=mpi)
    yield Job("tests/cache/synchronisations", 2, MESSAGES, env=BARRIER, shim=True).test()
