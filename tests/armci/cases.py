"""libarmci's features on every path, its life cycle, and the random program."""

import os
from collections.abc import Iterator
from dataclasses import replace

from runner import MESSAGES, MIXED, NATIVE, NATIVE_HOSTS, SHARED, TWO_HOSTS, Job, Place, Test
from runner import shared_out

from . import bad_input, field, installed, settings
from .script import Script, in_any_order, repeated, running, script

BUSY_TARGETS = "target_computes target_sleeps target_in_barrier target_in_receive"
TOOL = "tests/armci/.libs/pmpi_tool.so"


def features() -> Iterator[Job]:
    # Each placement comes with the size of the nodes that it should give.
    for place, ranks, node_size in [
        *((SHARED, ranks, ranks) for ranks in (1, 2, 3, 4)),
        *((NATIVE, ranks, 1) for ranks in (1, 2, 3, 4)),
        (NATIVE_HOSTS, 2, 1),
        (MESSAGES, 2, 1),
        (MIXED, 3, 1),
        (MIXED, 4, 2),
        (TWO_HOSTS, 2, 1),
        (TWO_HOSTS, 4, 2),
        (MIXED.tiny(), 4, 2),
        (TWO_HOSTS.tiny(), 2, 1),
        (TWO_HOSTS.tiny(), 4, 2),
        (MESSAGES.on_mpi(), 2, 1),
        (TWO_HOSTS.tiny().on_mpi(), 4, 2),
        (TWO_HOSTS.by_rdma(), 2, 1),
        (MIXED.tiny().by_rdma(), 4, 2),
        (MIXED.as_large(), 4, 2),
    ]:
        native = place in (NATIVE, NATIVE_HOSTS)
        more = "" if native else "flags_seen_by_spinning"
        if not native and not place.delays and (ranks == 2 or (place, ranks) == (MIXED, 3)):
            more += f" {BUSY_TARGETS}"
        if not native:
            more += " no_thread" if place is SHARED else " one_thread"
        job = running("features", f"features {more}", ranks, place)
        yield replace(job.given(TEST_NODE_SIZE=str(node_size)), seconds=180)

    at_scale = """traffic nodes_partition_the_ranks node_mates_share_memory tickets_are_unique
        disjoint_groups_in_one_call broadcasts binary_trees trylock_has_one_winner random_program"""
    job = running("large eight nodes", at_scale, 32, MESSAGES)
    job = job.given(FARSIDE_RANKS_PER_NODE="4", TEST_NODE_SIZE="4", TEST_DRAWS="20")
    yield replace(job, seconds=180)
    for place in (SHARED, MESSAGES):
        yield Job("tests/armci/profiling", 2, place)


def progress() -> Iterator[Job]:
    steps = f"mpi_init_single init {BUSY_TARGETS} finish"
    for place in (MESSAGES, MESSAGES.on_mpi()):
        yield script("busy targets at MPI_THREAD_SINGLE", steps, 2, place)
    steps = "no_thread calls_return_before_target_answers traffic mutexes_exclude"
    for place in (MESSAGES, MESSAGES.on_mpi()):
        yield running("overlap", steps, 2, place).given(FARSIDE_PROGRESS="none")

    job = running("native thread after a census", "outlast_the_timeout target_computes", 2, NATIVE)
    yield job.given(FARSIDE_PROGRESS="thread", FARSIDE_TIMEOUT="0.3")

    steps = "mpi_init_unwrapped init no_thread traffic finish"
    job = script("level not raised", steps, 2, MESSAGES.on_mpi())
    yield job.failing("^farside: .*needs MPI_THREAD_MULTIPLE")
    yield replace(job.given(FARSIDE_PROGRESS="off"), label="level not raised, by consent")
    for place in (NATIVE, SHARED.on_ucx(), TWO_HOSTS.on_ucx()):
        yield script("level left alone", "mpi_init level_is_single init traffic finish", 2, place)
    steps = "mpi_init_unwrapped init one_thread target_computes finish"
    yield script("a thread at any level", steps, 2, MESSAGES.on_ucx())

    for place in (SHARED, MESSAGES.tiny(), MESSAGES.tiny().on_mpi()):
        yield running("rounding", "queued_sums_keep_their_rounding", 2, place)

    for label, libraries in [("before", [TOOL]), ("after", [".libs/libarmci.so", TOOL])]:
        job = running(f"PMPI tool {label} us", "one_thread target_in_barrier", 2, MESSAGES.on_mpi())
        yield replace(job, libraries=libraries, expect=in_any_order("the tool saw MPI start"))


def life_cycles() -> Iterator[Job]:
    steps = "mpi_init nested_inits repeated_inits sub_communicators no_thread verdict mpi_finalize"
    for place in (SHARED, MIXED, NATIVE, TWO_HOSTS, MIXED.on_mpi()):
        yield script("restarts", steps, 4, place)
    for label, steps in [
        ("ARMCI starts MPI", "init_args target_in_barrier verdict finalize"),
        ("armci_msg_init", "msg_init msg_init init target_in_barrier finalize verdict"),
    ]:
        yield script(label, f"{steps} msg_finalize", 2, MESSAGES)
    for place in (MESSAGES, NATIVE):
        job = script("lone Finalize", "start finalize_alone_then_abort", 2, place)
        yield job.failing("finalized alone")
    steps = "start finalize verdict lag_in_collectives mpi_finalize"
    for ranks in (2, 4):
        yield script("late into MPI_Finalize", steps, ranks, TWO_HOSTS)
    for part in ("only_odd_ranks", "only_the_first_host", "two_groups_in_turn"):
        yield script(part, f"mpi_init verdict {part} lag_in_collectives mpi_finalize", 4, TWO_HOSTS)
    job = running("over ComEx", "traffic").failing("^farside: .*comex.so has ComEx as its ARMCI")
    yield replace(job, libraries=[".libs/libarmci.so", "tests/armci/.libs/comex.so"])
    yield script("ARMCI_Error", "start report_error", 2, MESSAGES).failing("disk is 100%s full %n")
    job = script("armci_msg_abort", "start abort_by_message")
    yield job.failing("^farside: rank 1: armci_msg_abort: code 7$")


def random_programs() -> Iterator[Job]:
    """TEST_OPERATIONS in the environment turns these into a soak."""
    soak = int(os.environ.get("TEST_OPERATIONS", 0))

    def random_program(place: Place, ranks: int, threads: int, operations: int) -> Script:
        start = "mpi_init init" if threads == 1 else "init_threads threads_share_a_mutex"
        label = "random program" + (" with threads" if threads > 1 else "")
        job = script(label, f"{start} random_program finish", ranks, place)
        job = job.given(TEST_OPERATIONS=str(soak or operations), TEST_THREADS=str(threads))
        return replace(job, seconds=job.seconds + soak / 1000)

    yield random_program(SHARED, 4, 1, 200_000)
    yield random_program(MESSAGES, 3, 1, 40_000)
    yield random_program(MIXED, 4, 1, 40_000)
    yield random_program(NATIVE, 3, 1, 100_000)
    yield random_program(NATIVE_HOSTS, 4, 1, 5_000)
    yield random_program(TWO_HOSTS, 4, 1, 20_000)
    yield random_program(MIXED.tiny(), 4, 1, 10_000)
    yield random_program(MIXED.on_mpi(), 4, 1, 20_000)
    yield random_program(TWO_HOSTS.by_rdma(), 4, 1, 20_000)
    yield random_program(MESSAGES.tiny().by_rdma(), 2, 2, 6_000)
    yield random_program(TWO_HOSTS.as_large().by_rdma(), 4, 1, 10_000)
    yield random_program(MIXED.as_large().on_mpi(), 3, 2, 10_000)
    yield random_program(SHARED, 2, 3, 60_000)
    yield random_program(MIXED, 3, 2, 20_000)
    yield random_program(MESSAGES.tiny(), 2, 2, 6_000)
    yield random_program(MESSAGES.tiny().on_mpi(), 2, 2, 6_000)
    yield random_program(NATIVE, 2, 2, 30_000)
    # As Global Arrays starts.
    steps = "mpi_init_multiple init threads_alternate_between_blocks finish"
    for place in (SHARED, MESSAGES, NATIVE):
        yield script("threads after plain ARMCI_Init", steps, 2, place)

    for fault, finding in [
        ("lost-update", "an update was lost"),
        ("reordering", "in a get's result|differs from its model"),
        ("early-fence", "a fence returned early"),
    ]:
        job = running(f"planted {fault}", "random_program", 2, MESSAGES).failing(finding)
        job = job.given(TEST_FAULT=fault, TEST_OPERATIONS="1000000")
        yield replace(job, libraries=["tests/armci/.libs/saboteur.so"], forbid="No Errors")


def tests() -> Iterator[Test]:
    for jobs in (features, random_programs, field.jobs):
        yield from shared_out(jobs())
    for jobs in (progress, life_cycles, settings.jobs):
        yield from (job.test() for job in jobs())
    runs = int(os.environ.get("TEST_RUNS", 2))
    yield repeated(running("clean exits", "traffic leave_things_alive", 4, TWO_HOSTS), runs)
    yield from bad_input.tests()
    yield from installed.tests()
