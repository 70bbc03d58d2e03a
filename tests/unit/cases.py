"""The parts one by one, against naive references."""

from collections.abc import Iterator
from functools import partial

from runner import Job, Setup, Skip, Test, execute

PROGRAM = "tests/unit/unit"
PLAIN = ["layouts", "cursors", "kernels", "arena", "region_table", "topology"]
PLAIN += ["presence", "quirks", "debug", "ucx_wire", "members"]
WITH_MPI = ["choices", "settings", "to_mpi", "from_mpi"]


def run(suite: str, setup: Setup) -> None:
    if "HAVE_CHECK_TRUE=''" not in (setup.build / "config.log").read_text(errors="replace"):
        raise Skip("configure did not find Check")
    if suite == "ucx_wire" and not setup.has_ucx:
        raise Skip("this build has no UCX")
    if suite in WITH_MPI:
        Job(PROGRAM, 1, args=[suite]).run(setup)
    else:
        execute([setup.build / PROGRAM, suite], seconds=60 * setup.slowdown)


def tests() -> Iterator[Test]:
    for suite in PLAIN + WITH_MPI:
        yield Test(suite, partial(run, suite), once_with="mpich" if suite in PLAIN else "")
