"""Builds the programs against Debian's Global Arrays and the installed libarmci, and runs them."""

import functools
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from armci.installed import require_library
from runner import MESSAGES, MIXED, NATIVE, SHARED, TWO_HOSTS, Job, Setup, Skip, Test, execute

# Each placement comes with the size of the nodes that it should give.
PLACEMENTS = [
    (SHARED, 1, 1),
    (SHARED, 4, 4),
    (MESSAGES, 3, 1),
    (MIXED, 4, 2),
    (TWO_HOSTS, 2, 1),
    (TWO_HOSTS, 4, 2),
    (NATIVE, 2, 1),
]


@functools.cache
def build(setup: Setup, language: str) -> Path:
    if not setup.debian:
        raise Skip("Debian's Global Arrays is built for Debian's MPI")
    here = setup.source / "tests/ga"
    command: list[str | Path]
    if language == "c":
        sources = [*sorted(here.glob("*.c")), here.parent / "harness/harness.c"]
        command = [setup.mpicc, f"-I{setup.source}", *sources]
    else:
        command = [setup.mpifort, "-fdefault-integer-8", "-I/usr/include", here / "fortran.F90"]
    program = setup.build / "tests/ga" / language
    program.parent.mkdir(parents=True, exist_ok=True)
    scalapack = f"-l:libscalapack-{setup.mpi}.so.2.2"
    libraries = [*setup.armci_flags, scalapack, "-llapack", "-lblas", "-lgfortran", "-lm"]
    execute([*command, "-o", program, f"-lga-{setup.mpi}", *libraries])
    require_library(program, setup.prefix / "lib")
    return program


def built_and_run(job: Job) -> Test:
    def run(setup: Setup) -> None:
        replace(job, program=build(setup, str(job.program))).run(setup)

    return Test(job.test().name, run)


def tests() -> Iterator[Test]:
    for language in ("c", "fortran"):
        for place, ranks, node_size in PLACEMENTS:
            env = {"TEST_NODE_SIZE": str(node_size), "OMP_NUM_THREADS": "1"}
            if place is NATIVE and language == "c":
                env["ARMCI_PROGRESS_THREAD"] = "1"  # update 55 spins on a flag
            yield built_and_run(Job(language, ranks, place, env=env))
    stale = r'stale read: .* window \d+ "square" from its cache'
    job = Job("c", 2, MESSAGES, ["spin_on_an_element"], {"FARSIDE_CACHE": "barrier"})
    yield built_and_run(replace(job, fails=True, expect=stale))
