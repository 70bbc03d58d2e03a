"""Settings: those that change the path, those typed oddly or wrongly, and those that report."""

from collections.abc import Iterator
from dataclasses import replace

from runner import MESSAGES, NATIVE, SHARED, Job, Place

from .script import Script, in_any_order, running

DEFAULT = Place("default")
TRANSFERS = """strided_levels strides_that_do_not_divide accumulate_types zero_counts
    vector_duplicates vector_across_allocations uneven_blocks empty_blocks"""
QUIET = "FAILED|^farside"


def printing(job: Script, *patterns: str) -> Script:
    return replace(job, expect=in_any_order(*patterns))


def other_paths() -> Iterator[Job]:
    for strided, vector, allocate in [
        ("DIRECT", "DIRECT", "0"),
        ("IOV", "BATCHED", "1"),
        ("iov", " Consrv ", "1"),
        ("IOV", "AUTO", "0"),
    ]:
        job = running(f"methods {strided} {vector.strip()} {allocate}", TRANSFERS, 2, NATIVE)
        yield job.given(
            ARMCI_STRIDED_METHOD=strided, ARMCI_IOV_METHOD=vector, ARMCI_USE_WIN_ALLOCATE=allocate
        )
    yield running("portable kernels", TRANSFERS).given(FARSIDE_KERNELS="portable")
    yield running("no row pacing", TRANSFERS).given(FARSIDE_ROW_PACING="off")
    job = running("no shared memory", "one_thread nodes_partition_the_ranks target_sleeps traffic")
    yield job.given(FARSIDE_ARENA_SIZE="0", FARSIDE_CROSS_MEMORY="off", TEST_NODE_SIZE="1")
    job = running("spinning thread", "one_thread target_sleeps", 2, MESSAGES)
    yield job.given(FARSIDE_PROGRESS="spin")
    job = running("ARMCI_PROGRESS_THREAD", "one_thread target_sleeps", 2, NATIVE)
    yield job.given(ARMCI_PROGRESS_THREAD="1")


def spelling() -> Iterator[Job]:
    job = running("nothing set", "no_thread nodes_partition_the_ranks traffic", 2, DEFAULT)
    yield replace(job.given(TEST_NODE_SIZE="2"), forbid=QUIET)
    job = running("odd case and spaces", "no_thread nodes_partition_the_ranks traffic", 2, DEFAULT)
    yield replace(job, forbid=QUIET).given(
        FARSIDE_BACKEND=" EnGiNe\t",
        FARSIDE_PROGRESS="NONE ",
        FARSIDE_RANKS_PER_NODE=" 1 ",
        FARSIDE_BUFFER_SIZE=" 4k",
        FARSIDE_CROSS_MEMORY="Off",
        ARMCI_NONCOLLECTIVE_GROUPS="1",
        TEST_NODE_SIZE="1",
    )
    for name, value, hint in [
        ("FARSIDE_BACKEND", "fast%s", "auto.*engine.*native"),
        ("FARSIDE_BUFFER_SIZE", "511", "512"),
        ("FARSIDE_CREDITS", "4x", ""),
        ("FARSIDE_RANKS_PER_NODE", "-1", ""),
        ("FARSIDE_ARENA_SIZE", "99999999999999999G", ""),
    ]:
        job = running(f"bad {name}", "traffic", 1, DEFAULT).given(**{name: value})
        yield job.failing(f"^farside: (?=.*{name})(?=.*{value})(?=.*{hint})")
    job = running("mistyped name", "traffic", 1, DEFAULT).given(FARSIDE_BAKEND="native")
    yield printing(job, "^farside: [^\n]*FARSIDE_BAKEND")


def differing_ranks() -> Iterator[Job]:
    for name, value in [("FARSIDE_RANKS_PER_NODE", "1"), ("FARSIDE_BACKEND", "native")]:
        job = running(f"{name} on one rank", "nodes_partition_the_ranks traffic", 2, DEFAULT)
        yield replace(job.given(TEST_NODE_SIZE="1"), rank_one_env={name: value})
    job = running("FARSIDE_BUFFER_SIZE on one rank", "streamed_patches", 2, MESSAGES)
    yield replace(job, rank_one_env={"FARSIDE_BUFFER_SIZE": "512"})
    job = running("conflicting back ends", "traffic").failing("^farside: .*FARSIDE_BACKEND")
    yield replace(job, rank_one_env={"FARSIDE_BACKEND": "native"})
    job = running("bad value on one rank", "traffic").failing("^farside: .*FARSIDE_PROGRESS")
    yield replace(job, rank_one_env={"FARSIDE_PROGRESS": "often"})


def reports() -> Iterator[Job]:
    job = running("FARSIDE_VERBOSE", "traffic", 2, DEFAULT).given(FARSIDE_VERBOSE="1")
    yield printing(job, "^farside: [^\n]*engine", "^farside: [^\n]*progress")
    job = running("ARMCI_VERBOSE", "traffic", 2, NATIVE).given(ARMCI_VERBOSE="1")
    yield printing(job, "^farside: [^\n]*native")
    for place, path in [(SHARED, "shared"), (MESSAGES, "message"), (NATIVE, "native")]:
        job = running("FARSIDE_STATS", "traffic", 2, place).given(FARSIDE_STATS="1")
        words = ["put", "get", "accumulate", *(["send"] if place is MESSAGES else [])]
        yield printing(job, *(f"{word}[^\n]*{path}" for word in words))
    job = running("FARSIDE_LOG_LEVEL", "traffic", 2, MESSAGES)
    job = job.given(FARSIDE_LOG_LEVEL="debug", FARSIDE_LOG_SUBSYSTEMS="window,job")
    job = printing(job, "^farside: rank 1: [0-9.]+ job: peer 1", " window: created window 1 ")
    yield replace(job, forbid="FAILED| (wire|remote): ")
    job = running("FARSIDE_LOG_LEVEL info", "traffic", 2, MESSAGES).given(FARSIDE_LOG_LEVEL="info")
    yield replace(printing(job, " wire: started "), forbid="FAILED| window: ")
    for place in (SHARED, MESSAGES):
        job = running("FARSIDE_TIMEOUT", "keep_a_mutex_waiting", 2, place)
        yield printing(job.given(FARSIDE_TIMEOUT="0.05"), "^farside: rank 0: [^\n]*rank 1")


def jobs() -> Iterator[Job]:
    for group in (other_paths, spelling, differing_ranks, reports):
        yield from group()
