"""The MPI one-sided shim, seen from unchanged MPI programs."""

from collections.abc import Iterator
from dataclasses import replace

from armci.field import KILLED, in_container
from armci.script import Script
from runner import MESSAGES, MIXED, SHARED, TWO_HOSTS, Job, Place, Test, shared_out

from . import clients, components, loading
from .loading import NO_THREAD, SMOKE

NO_CROSS_MEMORY = Place("no-cross-memory", {**SHARED.env, "FARSIDE_CROSS_MEMORY": "off"})
NO_ARENA = Place("no-arena", {**SHARED.env, "FARSIDE_ARENA_SIZE": "0"})
# What job scripts for Open MPI over Ethernet set.
PT2PT = Place("two-hosts-pt2pt", {"OMPI_MCA_osc": "pt2pt"}, hosts=2)
OFFLOADS = ["a_waiting_mate_carries_part", "busy_mates_carry_their_own"]

EVERY_PATH = [
    (SHARED, 2),
    (NO_CROSS_MEMORY, 2),
    (MESSAGES, 2),
    (MIXED, 4),
    (TWO_HOSTS, 2),
    (TWO_HOSTS, 4),
    (MESSAGES.tiny(), 2),
    (MIXED.tiny(), 3),
    (MIXED.tiny().on_mpi(), 3),
    (TWO_HOSTS.on_mpi(), 2),
    (TWO_HOSTS.by_rdma(), 2),
    (MIXED.tiny().by_rdma(), 3),
    (MIXED.as_large(), 3),
]


def features() -> Iterator[Job]:
    for place, ranks in [(SHARED, 1), (SHARED, 3), *EVERY_PATH]:
        env = {"TEST_WIDEST_PATCH": "64"} if place.delays else {}
        yield Job("tests/shim/rma", ranks, place, env=env, shim=True, seconds=120)
    yield Job("tests/shim/rma", 2, NO_ARENA, SMOKE, shim=True, label="smoke")
    waits = [*SMOKE, "the_target_waits_in_a_broadcast"]
    for place in (NO_THREAD, NO_THREAD.on_mpi()):
        yield Job("tests/shim/rma", 3, place, waits, shim=True, label="waiting targets")
    for ranks in (2, 3):
        yield Job("tests/shim/mailbox", ranks, shim=True)
    yield Job("tests/shim/offload", 2, SHARED, OFFLOADS, shim=True, label="on")
    for name, value in [("FARSIDE_COPY_OFFLOAD", "off"), ("TEST_DOMAINS", "2")]:
        job = Job("tests/shim/offload", 2, SHARED, ["nobody_helps"], {name: value}, shim=True)
        yield replace(job, label=f"{name}={value}")
    for method in ("kernel", "mailbox"):
        env = {"FARSIDE_PRIVATE_COPY": method, "TEST_OPERATIONS": "20000"}
        yield Job("tests/shim/model", 2, env=env, shim=True, label=f"by the {method}")
    wires = [(place, 2) for place in (MESSAGES, MESSAGES.on_mpi(), MESSAGES.by_rdma(), TWO_HOSTS)]
    for place, ranks in [(SHARED, 2), (MIXED.tiny(), 3), *wires]:
        yield Job("tests/shim/threads", ranks, place, shim=True)
    for place in (SHARED, MESSAGES):
        expect = r"^farside: rank \d: MPI_Put: .* displacement 1, .* outside the 4 bytes of rank \d"
        yield Job("tests/shim/fatal", 2, place, shim=True, fails=True, expect=expect)


def model() -> Iterator[Job]:
    """TEST_SEED and TEST_OPERATIONS reach the program from the caller's environment."""
    for place, ranks in EVERY_PATH:
        yield Job("tests/shim/model", ranks, place, shim=True)
    for fault in ("lost-update", "reordering", "early-flush"):
        env = {"TEST_FAULT": fault, "TEST_OPERATIONS": "100000000"}
        finding = r"FAILED: .*(lacks an update|is wrong)"
        job = Job("tests/shim/sabotaged", 2, MESSAGES, env=env, shim=True, label=fault)
        yield replace(job, fails=True, expect=finding)


def epochs() -> Iterator[Job]:
    """With five ranks, some targets of a fence are not among those that its barrier signals."""
    program, random = "tests/shim/epochs", ["random_epochs"]
    more = [(MESSAGES.tiny(), 5), (MIXED, 5), (NO_CROSS_MEMORY, 3), (NO_THREAD, 3)]
    for place, ranks in [*EVERY_PATH, *more]:
        env = {"TEST_LONGEST_CELL": "300", "TEST_OPERATIONS": "40000"} if place.delays else {}
        yield Job(program, ranks, place, random, env, shim=True)
    promised = {"FARSIDE_CACHE": "barrier"}
    yield Job(program, 4, MIXED, random, promised, shim=True, label="with the promise")
    for place in (MESSAGES, MESSAGES.on_mpi()):
        ahead = ["an_origin_runs_ahead_of_its_target"]
        yield Job(program, 2, place, ahead, shim=True, label="running ahead")


def waiting() -> Iterator[Job]:
    program = "tests/shim/waiting"
    fairness = ["locks_are_first_come_first_served", "readers_do_not_starve_a_writer"]
    for place in (SHARED, MIXED, TWO_HOSTS):
        yield Job(program, 4, place, fairness, shim=True, label="fairness")
    crowd = ["a_crowd_draws_tickets", "sleeping_ranks_use_almost_no_processor"]
    for place in (SHARED, MIXED):
        yield Job(program, 8, place, crowd, shim=True, label="crowd")
    for place in (SHARED, MESSAGES):
        env = {"FARSIDE_TIMEOUT": "0.02"}
        yield Job(program, 2, place, ["waits_explain_themselves"], env, shim=True)


def large() -> Iterator[Job]:
    program = "tests/shim/large"
    for place in (SHARED, MESSAGES, NO_THREAD):
        flood = ["a_flood_of_sums_on_a_sleeping_rank"]
        yield Job(program, 4, place, flood, shim=True, label="flood")
    sizes = [
        "untouched_gigabytes_cost_nothing",
        "a_regular_type_stays_small",
        "one_strided_put_of_over_two_gigabytes",
    ]
    for place in (SHARED, MESSAGES):
        yield Job(program, 2, place, sizes, shim=True, label="large sizes", seconds=120)


def resources() -> Iterator[Job]:
    program = "tests/shim/resources"
    for place, ranks in [(SHARED, 2), (MESSAGES, 2)]:
        many = ["thousands_of_windows_on_few_descriptors"]
        env = {"TEST_WINDOWS": "100000" if place is SHARED else "5000"}
        yield Job(program, ranks, place, many, env, shim=True, label="thousands")
    for place in (SHARED, MESSAGES):
        churn = ["large_numbers_of_windows_leave_nothing_behind"]
        yield Job(program, 2, place, churn, shim=True, label="large churn")
        yield in_container(Script(program, 2, place, ["windows_outgrow_dev_shm"], shim=True))
        killed = Script(program, 2, place, ["a_rank_is_killed"], shim=True)
        yield in_container(killed.failing(KILLED))
    job = Script(program, 2, SHARED, ["a_killed_rank_is_read"], shim=True, ends_late=True)
    yield job.failing("^farside: rank 0: lost rank 1: its process has ended$")


def tests() -> Iterator[Test]:
    for jobs in (features, model, epochs, waiting, large, resources):
        yield from shared_out(jobs())
    yield Job("tests/shim/rma", 2, PT2PT, SMOKE, shim=True, label="smoke").test()
    yield from components.tests()
    yield from loading.tests()
    yield from clients.tests()
