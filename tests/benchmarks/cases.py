"""The benchmarks run, verify and print. Nothing here looks at how fast anything is."""

import csv
import math
import re
import shutil
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from xml.etree import ElementTree

from runner import MESSAGES, MIXED, SHARED, Job, Place, Setup, Skip, Test, execute, require

BRIEF = "--samples 2 --iterations 3"
FLAT = f"--shapes 1x1,3x5 --array 4x7 {BRIEF}", ["1x1", "3x5"]
DEEP = f"--shapes 2x3x5 --array 3x4x7 {BRIEF}", ["2x3x5"]
SIZED = f"--sizes 8,3K {BRIEF}", ["8", "3K"]
COUNTERS = ["fetch-and-add", "swap", "acc+fence", "get", "mutex"]
MEMORIES = ["allocate", "alloc-mem", "malloc"]

# For each benchmark, tiny options and the rows that they must give.
SMALL = {
    **{f"strided-{call}": FLAT for call in ("put", "get", "acc")},
    **{f"strided-{call}-3d": DEEP for call in ("put", "get", "acc")},
    **{name: SIZED for name in ("latency", "bandwidth", "allocation", "thread-level")},
    "target-reads": FLAT,
    "vector": (f"--segments 1,5 --sizes 24 {BRIEF}", ["1x24", "5x24"]),
    "message-rate": (f"--burst 5 --sizes 8 {BRIEF}", ["5x8"]),
    "contention": (BRIEF, COUNTERS),
    "busy-target": ("--milliseconds 1 --samples 1", COUNTERS),
    "at-work": (
        "--milliseconds 1 --samples 1",
        ["get/200us", "get/2ms", "get/allreduce", "task/200us", "task/2ms"],
    ),
    "overlap": (f"--sizes 1K {BRIEF}", ["put/1K", "get/1K"]),
    "live-allocations": (f"--live 1,20,4 {BRIEF}", ["1", "20", "4"]),
    "live-blocks": (f"--live 1,300,40 {BRIEF}", ["1", "300", "40"]),
    "mpi-lock": (
        f"--sizes 8 {BRIEF}",
        [f"{memory}/{call}/8" for memory in MEMORIES for call in ("put", "get", "acc")],
    ),
    "mpi-halo": (f"--sizes 8,5K {BRIEF}", ["put/8", "put/5K", "get/8", "get/5K"]),
    "idle": ("--milliseconds 1 --samples 2", ["stopped", "running", "difference"]),
    "footprint": ("", ["mpi", "allocated", "all-to-all", "largest"]),
}

REFUSALS = [
    (["fastest"], "no benchmark is called 'fastest'"),
    (["latency", "--shapes", "2x2"], "latency does not take '--shapes'"),
    (["latency", "--sizes"], "--sizes needs a value"),
    (["latency", "--sizes", "8,12"], "--sizes: '12' is not a multiple of 8"),
    (["latency", "--samples", "%s%n"], "--samples: '%s%n' is not a whole number"),
    (["strided-put", "--shapes", "4x0"], "--shapes: '4x0' is not ROWSxCOLUMNS"),
    (["strided-put", "--shapes", "2x2x2"], "2x2x2 does not fit in --array 1024x1024"),
    (["latency"], "latency needs at least 2 ranks"),
]


def bench(setup: Setup, words: list[str], ranks: int = 2, place: Place = SHARED) -> Job:
    return Job(setup.farside, ranks, place, ["bench", *words], expect="")


def figures(name: str, ranks: int, place: Place, setup: Setup) -> list[dict[str, str]]:
    options, cases = SMALL[name]
    result = bench(setup, [name, *options.split(), "--format", "csv"], ranks, place).run(setup)
    lines = [line for line in result.output.splitlines() if not line.startswith("farside")]
    rows = list(csv.DictReader(lines))
    require(list(dict.fromkeys(row["case"] for row in rows)) == cases, result)
    for row in rows:
        low, median, high = (float(row[field]) for field in ("low", "median", "high"))
        require(row["benchmark"] == name and low <= median <= high < math.inf, result)
        require(row["role"] == "detail" or low > 0, result)
    return rows


def idle_has_a_thread(setup: Setup) -> None:
    rows = figures("idle", 2, MESSAGES.on_mpi(), setup)
    threads = {row["case"]: float(row["median"]) for row in rows if row["metric"] == "threads"}
    require(threads["difference"] == 1, f"the spells differ by other than one thread: {threads}")


def table(setup: Setup) -> None:
    words = ["Strided-Put ", "--shapes= 2X3 , 1x1", "--format", " Table", "--samples", "1"]
    cells = r"( +[0-9.]+ \(\d+%\) *){4}\n"
    heading = r"^doubles +local us +remote us +memcpy us +message us *\n"
    job = bench(setup, words)
    replace(job, expect="farside: rank 0: wire: ").run(setup)
    # Those lines go to stderr, which a launcher may put anywhere among the table's.
    quiet = replace(job, env={"FARSIDE_VERBOSE": "0"})
    replace(quiet, expect=f"{heading}2x3{cells}1x1{cells}").run(setup)


def listing(setup: Setup) -> None:
    result = bench(setup, ["list"]).run(setup)
    names = [line.split()[0] for line in result.output.splitlines()]
    require(sorted(names) == sorted(SMALL), result)
    manual = (setup.source / "docs/internals/benchmarks.md").read_text()
    for name in names:
        require(f"`{name}`" in manual, f"docs/internals/benchmarks.md lacks {name}")
    replace(bench(setup, ["vector", "--help"]), expect="^  --segments N,").run(setup)
    result = replace(bench(setup, ["mpi-halo", "--help"]), expect="^usage: ").run(setup)
    require("made no MPI window" not in result.output, result)


def refusal(words: list[str], message: str, setup: Setup) -> None:
    expect = f"^farside bench: .*{re.escape(message)}"
    replace(bench(setup, words, ranks=1), expect=expect, fails=True).run(setup)


def lost_data(setup: Setup) -> None:
    with tempfile.TemporaryDirectory() as work:
        lossy, source = f"{work}/lossy.so", setup.source / "tests/benchmarks/lossy.c"
        execute([setup.mpicc, "-shared", "-fPIC", source, *setup.armci_flags, "-o", lossy])
        for name, expect in [
            ("strided-put", "1x1 local: wrong data on rank 1: element 0 is 0, expected 1"),
            ("contention", "fetch-and-add alone: wrong data on rank 1: the total"),
        ]:
            words = [f"LD_PRELOAD={lossy}", setup.farside, "bench", name, *SMALL[name][0].split()]
            Job("/usr/bin/env", 2, args=words, expect=expect, fails=True).run(setup)


def compare(setup: Setup, *words: str) -> list[str]:
    script = str(setup.source / "benchmarks/compare")
    return [script, "--mpi", setup.mpi, "--farside", str(setup.prefix), *words]


def comparison(setup: Setup) -> None:
    if not setup.debian:
        raise Skip("the peers are built for Debian's MPI")
    if not shutil.which("gnuplot"):
        raise Skip("the picture needs gnuplot")
    launcher = " ".join(Job("", 2).launcher(setup))
    with tempfile.TemporaryDirectory() as work:
        stem = f"{work}/it's a `name`"
        runs = [f"latency --sizes 8,1K {BRIEF}", f"ga --tiles 2 --grid 3 {BRIEF}"]
        options = ["--native", "--rounds", "1", "--launcher", launcher, "--output", stem]
        result = execute(compare(setup, *options, *runs), seconds=120 * setup.slowdown)
        rows = list(csv.DictReader(Path(f"{stem}.csv").read_text().splitlines()))
        drawn = {text.strip() for text in ElementTree.parse(f"{stem}.svg").getroot().itertext()}
        require(Path(f"{stem}.png").read_bytes().startswith(b"\x89PNG"), "no PNG")

    contenders = {"farside", "native", "armci-mpi"}
    for case in ("8", "1K", "2x2"):
        require({row["contender"] for row in rows if row["case"] == case} == contenders, result)
    require(drawn >= {*contenders, "memcpy", "message", "latency: put", "ga: product"}, drawn)
    medians = {
        (row["case"], row["metric"], row["contender"]): float(row["median"])
        for row in rows
        if row["role"] == "result"
    }
    for ours in ("farside", "native"):
        lost = sum(
            time > medians[case, metric, "armci-mpi"]
            for (case, metric, name), time in medians.items()
            if name == ours
        )
        require(f"armci-mpi beats {ours} in {lost} of 7 cases" in result.output, result)


def missing_peer(setup: Setup) -> None:
    result = execute(compare(setup, "--peer", f"other={setup.source}"), check=False)
    require(result.status and "has no include/armci.h" in result.output, result)


def tests() -> Iterator[Test]:
    for name in SMALL:
        if name != "idle":
            yield Test(f"{name} shared x2", partial(figures, name, 2, SHARED))
    yield Test("idle messages x2", idle_has_a_thread)
    for name in ("strided-acc", "contention", "live-blocks", "mpi-lock", "mpi-halo"):
        yield Test(f"{name} mixed x3", partial(figures, name, 3, MIXED))
    once = partial(Test, once_with="mpich")
    yield once("table", table)
    yield once("list and help", listing)
    for words, message in REFUSALS:
        yield once(f"refuses {' '.join(words)}", partial(refusal, words, message))
    yield once("lost data is noticed", lost_data)
    yield once("comparison", comparison)
    yield once("comparison refuses a prefix without ARMCI", missing_peer)
