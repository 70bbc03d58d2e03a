"""Farside's memory under fork and mlockall, and with a million blocks or regions."""

import re
import resource
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from runner import MESSAGES, MIXED, SHARED, Job, Setup, Skip, Test, shared_out

MPI = Job("tests/memory/mpi", 2, shim=True)
ARMCI = Job("tests/memory/armci", 2)
SOURCES = {
    "MPI_Alloc_mem": MPI,
    "MPI_Win_allocate": replace(MPI, env={"TEST_WIN_ALLOCATE": "1"}),
    "ARMCI_Malloc": ARMCI,
}

# These hold for private memory too, which is what a rank has that is alone on its node.
FORKS = [
    "parent_and_child_go_separate_ways",
    "a_fork_copies_little_and_small_blocks_first",
    "untouched_pages_take_none_of_the_snapshot",
    "the_snapshot_outlives_the_parents_block",
    "a_grandchild_has_its_own_memory_too",
    "a_command_inherits_no_descriptor",
    "a_child_can_write_under_a_data_limit",
]
NO_DESCRIPTOR = "without_the_descriptor_a_store_beyond_the_snapshot_faults"
MPI_FORKS = [
    "a_childs_free_leaves_the_parents_block",
    "alloc_mem_comes_before_windows_in_the_snapshot",
    "a_fork_after_finalize_is_the_same",
]
CAP_IPC_LOCK = 14


def with_locked_memory(job: Job, setup: Setup) -> None:
    found = re.search(r"CapEff:\s*(\w+)", Path("/proc/self/status").read_text())
    privileged = found and int(found[1], 16) >> CAP_IPC_LOCK & 1
    if not privileged and resource.getrlimit(resource.RLIMIT_MEMLOCK)[0] != resource.RLIM_INFINITY:
        raise Skip("mlockall needs root, or `ulimit -l unlimited`")
    job.run(setup)


def forks() -> Iterator[Job]:
    for source, job in SOURCES.items():
        yield replace(job, args=[*FORKS, NO_DESCRIPTOR], label=f"fork {source}")
        yield replace(job, ranks=3, place=MIXED, args=FORKS, label=f"fork {source}")
    yield replace(MPI, args=MPI_FORKS, label="fork and free")
    for job in (MPI, ARMCI):
        for place in (SHARED, MESSAGES):
            yield replace(job, place=place, args=["a_fork_while_another_thread_allocates"])


def locks() -> Iterator[Job]:
    # With both libraries loaded, a call may come to the one that does not hold the arenas.
    jobs = {"": MPI, " alone": ARMCI, " under the shim": replace(ARMCI, shim=True)}
    for how, job in jobs.items():
        for first, when in enumerate(["after", "before"]):
            env = {"FARSIDE_ARENA_SIZE": "1G", "TEST_LOCK_FIRST": str(first)}
            label = f"mlockall {when} MPI_Init{how}"
            yield replace(job, args=["mlockall_leaves_the_arenas_sparse"], env=env, label=label)


def millions() -> Iterator[Job]:
    # The blocks take addresses, and hardly any memory, so a small host can run this too.
    yield replace(MPI, args=["a_million_blocks"], env={"FARSIDE_ARENA_SIZE": "16G"}, seconds=240)
    regions = replace(MPI, args=["a_million_regions"], seconds=240)
    yield regions
    # A process that was forked before MPI_Init is a rank like any other.
    yield replace(regions, place=MESSAGES, env={"TEST_FORK_FIRST": "1"})
    yield replace(ARMCI, ranks=1, args=["a_million_allocations"], seconds=240)


def tests() -> Iterator[Test]:
    yield from shared_out(forks())
    for job in locks():
        yield Test(job.test().name, partial(with_locked_memory, job))
    for job, mpi in zip(millions(), ["mpich", "mpich", "openmpi", "openmpi"]):
        yield replace(job.test(), once_with=mpi)
