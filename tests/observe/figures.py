"""A job's figures are those of what it did, on every path and however it ends."""

import re
import shlex
import signal
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from runner import (
    MESSAGES,
    MIXED,
    NATIVE,
    NATIVE_HOSTS,
    SHARED,
    TWO_HOSTS,
    Job,
    Place,
    Result,
    Setup,
    Skip,
    Test,
    execute,
    require,
)
from runner.jobs import OPEN_MPI_ENV

from . import stored
from .support import (
    ARMCI,
    MPI,
    expect,
    first_screen,
    forbid,
    given,
    report,
    scratch,
)

HOT_BYTES, COLD_BYTES, COLD_WINDOWS, TICKETS = 128 << 10, 64, 8, 25  # as in load.h
MILLISECOND = 10**6


def planted_figures(result: Result) -> tuple[int, int]:
    """The number of hot gets, and the slow rank's nap."""
    gets, nap = re.findall(r"hot gets: (\d+), nap: (\d+) ms", result.output)[0]
    return int(gets), int(nap) * MILLISECOND


def planted(job: Job, setup: Setup) -> None:
    with scratch() as folder:
        result = given(job, FARSIDE_PROFILE=folder).run(setup)
        ranks = [stored.read(folder / f"rank-{rank}.profile") for rank in range(job.ranks)]
        later = report(setup, folder)
    gets, nap = planted_figures(result)
    named = job.program == MPI.program
    label = '"hot"' if named else r"\d+ KiB from create_hot_array \(armci_load.c:\d+\)"
    for screen in map(first_screen, (result, later)):
        expect(screen, "^Rank 1 is the slowest", rf"costliest windows.*\n.* {gets} .* get +{label}")
    expect(later, r"^- The other ranks wait for rank 1\.")
    site = rf"costliest call sites.*\n.* {job.ranks} +rank 1 +barrier +.*meet_slow_rank \(load.c:"
    for text in (result, later):
        expect(text, site)

    cold = job.ranks * COLD_WINDOWS
    for cost, calls, size in [
        ("get", gets, HOT_BYTES),
        ("put", cold, COLD_BYTES),
        ("accumulate", cold, COLD_BYTES),
        ("counter", job.ranks * TICKETS, 4),
    ]:
        found = [sum(rank.total(cost)[i] for rank in ranks) for i in (0, 1)]
        require(found == [calls, calls * size], f"{cost}: {found}, not {calls} of {size}\n{later}")

    for number, rank in enumerate(ranks):
        hot = rank.windows["hot" if named else str(job.ranks * HOT_BYTES)]["get"]
        require(hot == rank.total("get"), f"the gets are not all the hot window's\n{later}")
        require(rank.peers[(number + 1) % job.ranks].size >= hot.size, f"wrong peer\n{later}")
        # The loop of gets lasts over 50 ms, though other jobs may have the core for much of that.
        require(hot.time > 5 * MILLISECOND, f"the gets' waits went elsewhere\n{later}")
        waiting = sum(tally.time for tally in rank.operations.values())
        require(waiting <= rank.elapsed - (nap if number == 1 else 0), f"too much\n{later}")
        barrier = rank.total("barrier").time
        require(number == 1 or barrier > nap / 2, f"the nap is not in the barrier\n{later}")
    paths = {path for rank in ranks for cost, path in rank.operations if cost == "get"}
    require(len(paths) == (2 if job.place is MIXED else 1), paths)
    require(("native" in paths) == (job.place in (NATIVE, NATIVE_HOSTS)), paths)
    require(("shared" in paths) == (job.place in (SHARED, MIXED)), paths)
    if job.place in (MESSAGES, TWO_HOSTS):
        waits = sum(rank.completion["get"] for rank in ranks)
        require(waits > 10 * MILLISECOND, f"the waits were not charged to the gets\n{later}")


def wire(place: Place, name: str, setup: Setup) -> None:
    with scratch() as folder:
        result = given(replace(MPI, place=place), FARSIDE_PROFILE=folder).run(setup)
        later = report(setup, folder, "--html", folder / "page")
        page = replace(later, output=(folder / "page").read_text())
        counts = [stored.read(folder / f"rank-{rank}.profile").rdma for rank in range(2)]
    transfers, size = map(sum, zip(*counts))
    for text in (result, later, page):
        expect(text, f"The wire of the messages path is {name}. RDMA carried {transfers} of its")
    if place.wire != "rdma":
        require((transfers, size) == (0, 0), later)
        return
    # The first transfers to a window go as messages, while its key is on its way.
    gets, _ = planted_figures(result)
    hot, rest = divmod(size, HOT_BYTES)
    require(gets / 2 < hot <= gets and transfers == hot + rest / COLD_BYTES, f"{counts}\n{later}")


def savings(setup: Setup) -> None:
    job = Job("tests/observe/savings", 1)
    aborted = given(replace(job, fails=True, expect="a live window"), TEST_ENDING=1)
    for run, mode in [(job, "revalidate"), (aborted, "barrier")]:
        with scratch() as folder:
            result = given(run, FARSIDE_PROFILE=folder, FARSIDE_CACHE=mode).run(setup)
            figures = stored.read(folder / "rank-0.profile")
        expect(result, "^The cache had 11 hits", r' 6 +2.0 KiB +"freed"$', r' 5 +4.0 KiB +"live"$')
        require(figures.saved["freed"] == (6, 2000), figures.saved)
        require(bool(figures.conditions & stored.BARRIER_CACHE) == (mode == "barrier"), mode)


def each_wait(place: Place, setup: Setup) -> None:
    with scratch() as folder:
        job = replace(MPI, place=place, args=["each_wait"])
        result = given(job, FARSIDE_PROFILE=folder).run(setup)
        waiter = stored.read(folder / "rank-0.profile")
    window = waiter.windows["contended"]
    # A library may take its lock only in the unlock, which also waits for the put.
    lock = window["lock"].time + (window["put"].time if place is NATIVE else 0)
    times = [lock, window["epoch"].time, waiter.peers[1].time]
    times += [waiter.total(cost).time for cost in ("collective", "message")]
    require(min(times) > 50 * MILLISECOND, f"each should be near 200 ms: {times}\n{result}")
    require(waiter.total("message")[0] == 1, f"the one receive should count once\n{result}")


def threads(place: Place, setup: Setup) -> None:
    job = replace(MPI, place=place, args=["four_threads"])
    result = given(job, FARSIDE_STATS=1, TEST_THREADED=1).run(setup)
    calls = re.findall(r"(?m)^counter +\S+ +(\d+)", result.output)
    require(sum(map(int, calls)) == 8000, result)


def ending(job: Job, how: int, setup: Setup) -> None:
    job = given(replace(job, fails=True, expect="hot gets"), TEST_ENDING=how)
    with scratch() as folder:
        result = given(job, FARSIDE_PROFILE=folder).run(setup)
        later = report(setup, folder)
    gets, nap = planted_figures(result)
    for text in (result, later) if how == 1 else (later,):
        expect(text, "^Rank 1 aborted" if how == 1 else "^The job was killed.*: 2 ranks")
        expect(text, rf"^get +\w+ +{gets} ", "^Rank 1 is the slowest")
        # Rank 0 never left the barrier.
        seconds = float(re.findall(r"(?m)^barrier +- +\d+ +\d+ +(\S+)", text.output)[0])
        require(2 * seconds > nap / 2e9, text)
    require(result.output.count("farside: profile of") == (how == 1), result)


def abort_without_files(setup: Setup) -> None:
    job = replace(MPI, fails=True, expect="^These are the figures of 1 of the 2 ranks")
    result = given(job, TEST_ENDING=1, FARSIDE_STATS=1).run(setup)
    expect(result, '"hot"', "With FARSIDE_PROFILE=DIR")


def many(count: int) -> Job:
    return given(replace(MPI, args=["many_windows"]), TEST_WINDOWS=count)


def rows_are_bounded(setup: Setup) -> None:
    with scratch() as folder:
        result = given(replace(many(5000), ranks=1), FARSIDE_PROFILE=folder).run(setup)
        size = (folder / "rank-0.profile").stat().st_size
    expect(result, r"various sizes from \w+ \(mpi_load.c:\d+\), 2953 times", "^allocate +- +5000 ")
    require(size < 2 << 20, size)


def many_call_sites(setup: Setup) -> None:
    job = given(Job("tests/observe/sites", 1, shim=True), FARSIDE_STATS=1)
    with scratch() as folder:
        expect(given(job, FARSIDE_PROFILE=folder).run(setup), "call sites, of 2048$")
        require((folder / "rank-0.profile").stat().st_size < 3 << 19, "the file is too large")
    expect(given(job, TEST_ROUTE=1).run(setup), r"call sites, of \d$", " 4096 .* library_sync")
    expect(given(job, TEST_ROUTE=2).run(setup), r"call sites, of \d$", " 8192 .* near_caller")


def unwritable_folder(setup: Setup) -> None:
    with scratch() as folder:
        (folder / "file").touch()
        result = given(many(1), FARSIDE_PROFILE=folder / "file/below").run(setup)
    expect(result, r"warning: 2 of 2 ranks cannot keep their figures .*Not a directory")
    expect(result, "^allocate +- +2 ")
    require(result.output.count("warning") == 1, result)


def full_disk(setup: Setup) -> None:
    """The disk has room for the start of each rank's figures, and for no timeline."""
    with scratch() as folder:
        mount = 'mount -t tmpfs -o size=64k full "$0" && "$@"'
        private = ["unshare", "-m", "sh", "-c", mount, str(folder)]
        if execute([*private, "true"], check=False).status:
            raise Skip("cannot mount a file system")
        job = many(100)
        command = [*job.launcher(setup), setup.farside, "run", str(setup.build / job.program)]
        env = {"FARSIDE_PROFILE": str(folder), "FARSIDE_TIMELINE": "1", **job.env, **OPEN_MPI_ENV}
        private[4] += f' && {shlex.quote(str(setup.farside))} report "$0" | sed "s/^/later: /"'
        result = execute([*private, *command, *job.args], env)
    expect(result, "cannot keep a timeline .*No space left", "No Errors")
    expect(result, "cannot write all their figures .*No space left", "^allocate +- +200 ")
    expect(result, r"^later: .* other windows, \d+ times", "^later: allocate +- +200 ")


def settings(setup: Setup) -> None:
    with scratch() as folder:
        job = replace(many(1), cwd=folder)
        quiet = given(job, FARSIDE_PROFILE=" New Folder/%s\t", FARSIDE_STATS="off").run(setup)
        forbid(quiet, "farside:")
        expect(report(setup, folder / "New Folder/%s"), "on 2 ranks")
        given(job, FARSIDE_PROFILE=" OFF").run(setup)
        require(len(list(folder.iterdir())) == 1, list(folder.iterdir()))
        for name, cause in [("PROFILE", "name of a folder"), ("TIMELINE", "needs a folder")]:
            given(replace(job, fails=True, expect=cause), **{f"FARSIDE_{name}": 1}).run(setup)


def folder_of_one_rank(setup: Setup) -> None:
    with scratch() as folder:
        script = '[ "${PMI_RANK:-$PMIX_RANK}" = 1 ] && export FARSIDE_PROFILE="$0"; exec "$@"'
        command = [str(folder), setup.farside, "run", str(setup.build / MPI.program)]
        Job("/bin/sh", 2, args=["-c", script, *command, "many_windows"]).run(setup)
        require(len(list(folder.iterdir())) == 2, list(folder.iterdir()))


def tests() -> Iterator[Test]:
    places = [(SHARED, 2), (MESSAGES, 2), (MIXED, 3), (TWO_HOSTS, 2), (NATIVE, 2)]
    jobs = [replace(job, place=place, ranks=n) for job in (MPI, ARMCI) for place, n in places]
    jobs.append(replace(MPI, place=NATIVE_HOSTS))
    for place in (SHARED, NATIVE):
        jobs.append(replace(ARMCI, place=place, shim=True, label="under the shim"))
    for job in jobs:
        yield Test(job.test().name, partial(planted, job))
    for place, name in [(MESSAGES.on_mpi(), "mpi"), (TWO_HOSTS.by_rdma(), "ucx over .*tcp.*")]:
        yield Test(f"wire {place.name}", partial(wire, place, name))
    for place in (SHARED, MESSAGES, NATIVE):
        yield Test(f"each wait {place.name}", partial(each_wait, place))
    for place in (SHARED, MESSAGES):
        yield Test(f"threads {place.name}", partial(threads, place))
    yield Test("savings of the cache", savings)
    yield Test("MPI_Abort", partial(ending, MPI, 1))
    yield Test("MPI_Abort with libarmci", partial(ending, replace(ARMCI, place=MESSAGES), 1))
    yield Test("MPI_Abort without files", abort_without_files)
    yield Test("SIGTERM", partial(ending, replace(MPI, place=NATIVE), int(signal.SIGTERM)))
    yield Test("SIGKILL", partial(ending, replace(MPI, place=TWO_HOSTS), int(signal.SIGKILL)))
    yield Test("rows are bounded", rows_are_bounded, once_with="mpich")
    yield Test("many call sites", many_call_sites, once_with="mpich")
    yield Test("unwritable folder", unwritable_folder, once_with="mpich")
    yield Test("full disk", full_disk, once_with="mpich")
    yield Test("settings", settings, once_with="mpich")
    yield Test("folder of one rank", folder_of_one_rank, once_with="openmpi")
