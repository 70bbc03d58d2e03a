"""Farside's memory under fork and mlockall, in core dumps, on huge pages, and with many blocks."""

import mmap
import os
import re
import resource
import struct
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from runner import MESSAGES, MIXED, SHARED, Job, Setup, Skip, Test, require, shared_out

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
    "a_child_has_all_of_a_large_block",
    "untouched_pages_cost_nothing_and_stay_zero",
    "scattered_blocks_outlive_the_parents",
    "a_grandchild_has_its_own_memory_too",
    "a_command_costs_no_copy_and_inherits_no_descriptor",
    "a_child_inherits_a_guard_page",
    "a_child_can_write_under_a_data_limit",
]
# The last of these leaves the rank without the arenas' descriptor.
ARENA_FORKS = [
    "a_child_faults_if_a_limit_forbids_the_copy",
    "a_child_faults_if_the_copy_would_exhaust_memory",
    "a_store_by_a_child_without_handlers_faults",
    "a_child_has_its_copy_without_the_descriptor",
]
MPI_FORKS = [
    "a_childs_free_leaves_the_parents_block",
    "a_fork_after_finalize_is_the_same",
]
# The last of these leaves the rank without huge pages.
HUGE_PAGES = [
    "one_synchronization_is_enough",
    "a_mate_reads_a_filled_block_without_page_tables",
    "an_owner_that_waits_collapses_what_is_put",
    "untouched_pages_stay_untouched",
    "no_store_is_lost_during_a_collapse",
    "a_pinned_page_stays_where_it_is",
    "a_child_has_its_own_copy_of_huge_pages",
    "huge_pages_are_reused_and_returned",
    "short_lived_blocks_come_to_be_left_alone",
    "the_kernel_may_begin_to_refuse",
]
MADV_COLLAPSE = 25
CAP_IPC_LOCK = 14
PT_LOAD = 1


def with_locked_memory(job: Job, setup: Setup) -> None:
    found = re.search(r"CapEff:\s*(\w+)", Path("/proc/self/status").read_text())
    privileged = found and int(found[1], 16) >> CAP_IPC_LOCK & 1
    if not privileged and resource.getrlimit(resource.RLIMIT_MEMLOCK)[0] != resource.RLIM_INFINITY:
        raise Skip("mlockall needs root, or `ulimit -l unlimited`")
    job.run(setup)


def forks() -> Iterator[Job]:
    for source, job in SOURCES.items():
        warned = "(?s)warning: fork has no memory to copy.*No Errors"
        yield replace(job, args=FORKS + ARENA_FORKS, expect=warned, label=f"fork {source}")
        yield replace(job, ranks=3, place=MIXED, args=FORKS, label=f"fork {source}")
    yield replace(MPI, args=MPI_FORKS, label="fork and free")
    for job in (MPI, ARMCI):
        for place in (SHARED, MESSAGES):
            yield replace(job, place=place, args=["a_fork_while_another_thread_allocates"])


def byte_in_core(core: Path, address: int) -> int | None:
    """None if the core, a 64-bit ELF file, does not hold that address."""
    with core.open("rb") as file:
        table, entry_size, entries = struct.unpack("=32xQ14xHH", file.read(58))
        for index in range(entries):
            file.seek(table + index * entry_size)
            kind, offset, start, size = struct.unpack("=I4xQQ8xQ", file.read(40))
            if kind == PT_LOAD and start <= address < start + size:
                file.seek(offset + address - start)
                return file.read(1)[0]
    return None


def read_cores(job: Job, setup: Setup) -> None:
    pattern = Path("/proc/sys/kernel/core_pattern").read_text()
    if re.search("[|/@]", pattern) or resource.getrlimit(resource.RLIMIT_CORE)[1] == 0:
        raise Skip("this host writes no core to the working directory")
    if setup.sanitizer:
        raise Skip("a sanitizer's shadow memory is too large to dump")
    with tempfile.TemporaryDirectory() as folder:
        replace(job, cwd=Path(folder)).run(setup)
        addresses = [int(word, 16) for word in Path(folder, "addresses").read_text().split()]
        for process in ("rank", "child"):
            (core,) = Path(folder, process).iterdir()
            found = [byte_in_core(core, address) for address in addresses]
            require(found == [41, 42, None], f"the {process}'s core has {found}")


def cores() -> Iterator[Test]:
    own = "a_core_has_own_live_blocks_only"
    shared = "a_core_has_the_ranks_part_of_a_shared_window"
    # An arena's size decides how much of it may be padding.
    env = {"FARSIDE_ARENA_SIZE": "16G"}
    yield replace(MPI, args=[own, shared], env=env, label="core").test()
    args = [own, "a_core_has_no_padding"]
    yield replace(ARMCI, place=SHARED.as_large(), args=args, env=env, label="core").test()
    for source, job in SOURCES.items():
        args = ["a_child_and_then_its_rank_dump_core"]
        job = replace(job, args=args, fails=True, expect="", label=f"core file {source}")
        yield Test(job.test().name, partial(read_cores, job))


def locks() -> Iterator[Job]:
    # With both libraries loaded, a call may come to the one that does not hold the arenas.
    jobs = {"": MPI, " alone": ARMCI, " under the shim": replace(ARMCI, shim=True)}
    for how, job in jobs.items():
        for first, when in enumerate(["after", "before"]):
            env = {"FARSIDE_ARENA_SIZE": "1G", "TEST_LOCK_FIRST": str(first)}
            label = f"mlockall {when} MPI_Init{how}"
            yield replace(job, args=["mlockall_leaves_the_arenas_sparse"], env=env, label=label)


def with_huge_pages(run: Callable[[Setup], object], setup: Setup) -> None:
    """Skips unless the kernel collapses shared memory, and otherwise gives it small pages."""
    policy = Path("/sys/kernel/mm/transparent_hugepage/shmem_enabled")
    if mmap.PAGESIZE != 4096 or not policy.exists() or not re.search(
        r"\[(never|advise)\]", policy.read_text()
    ):
        raise Skip("shared memory has no huge pages here, or always has")
    with mmap.mmap(-1, 4 << 20) as memory:
        try:
            memory.madvise(MADV_COLLAPSE, 0, 0)
        except OSError:
            raise Skip("MADV_COLLAPSE needs Linux 6.1") from None
    if setup.sanitizer:
        raise Skip("a sanitizer may take the arenas' usual addresses")
    run(setup)


def on_one_cpu(job: Job, setup: Setup) -> None:
    if not Path("/sys/devices/system/node").exists():
        raise Skip("this kernel has no NUMA support")
    args = ["-c", str(min(os.sched_getaffinity(0))), str(setup.build / job.program), *job.args]
    replace(job, program=Path("/usr/bin/taskset"), args=args).run(setup)


def huge_pages() -> Iterator[Test]:
    def test(job: Job, mpi: str = "", run: Callable[[Job, Setup], object] = Job.run) -> Test:
        return Test(job.test().name, partial(with_huge_pages, partial(run, job)), once_with=mpi)

    def with_env(job: Job, label: str, args: list[str], **env: str) -> Job:
        return replace(job, label=f"huge pages {label}", args=args, env={**job.env, **env})

    for (source, job), mpi in zip(SOURCES.items(), ["mpich", "openmpi", "mpich"]):
        on = with_env(job, source, HUGE_PAGES, FARSIDE_ARENA_SIZE="16G", FARSIDE_VERBOSE="1")
        yield test(replace(on, expect="(?s)huge pages: on .*No Errors"), mpi)
    for job, way, name in [
        (MPI, "1", "at a fence"),
        (MPI, "2", "at a post"),
        (ARMCI, "1", "at ARMCI_AllFence"),
        (ARMCI, "2", "at ARMCI_GroupFence"),
    ]:
        yield test(with_env(job, name, HUGE_PAGES[:1], TEST_SYNC=way), "openmpi")
    args = ["a_window_over_filled_memory_starts_on_huge_pages"]
    yield test(with_env(MPI, "at MPI_Win_create", args), "openmpi")
    args = ["one_synchronization_is_enough", "huge_pages_are_reused_and_returned"]
    locked = with_env(ARMCI, "under mlockall", args, TEST_LOCK_FIRST="1", FARSIDE_ARENA_SIZE="1G")
    yield test(locked, "mpich", with_locked_memory)
    bound = with_env(ARMCI, "and NUMA", ["pages_prefer_their_owners_domain"])
    yield test(bound, "mpich", on_one_cpu)
    for label, env, reason in [
        ("turned off", {"FARSIDE_HUGE_PAGES": "off"}, "FARSIDE_HUGE_PAGES"),
        ("refused", {"TEST_NO_THP": "1"}, "the kernel refuses"),
    ]:
        job = with_env(MPI, label, ["a_filled_block_stays_on_small_pages"], **env)
        job = replace(job, env={**job.env, "FARSIDE_VERBOSE": "1"})
        yield test(replace(job, expect=rf"(?s)huge pages: off \({reason}.*No Errors"), "openmpi")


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
    yield from cores()
    yield from huge_pages()
    for job in locks():
        yield Test(job.test().name, partial(with_locked_memory, job))
    args = ["the_arenas_do_not_count_against_the_limit"]
    yield replace(MPI, args=args, label="mlockall under a limit").test()
    for job, mpi in zip(millions(), ["mpich", "mpich", "openmpi", "openmpi"]):
        yield replace(job.test(), once_with=mpi)
