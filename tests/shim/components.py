"""Selections of Open MPI's one-sided components that leave out the one that the proxy needs."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from runner import Job, Setup, Skip, Test

from .loading import SMOKE

SELECTIONS = ["rdma", "^sm", "^ucx,sm,pt2pt"]


def select(source: str, setup: Setup) -> None:
    if setup.mpi != "openmpi":
        raise Skip("only Open MPI has components")
    for selection in SELECTIONS + (["pt2pt"] if setup.debian else []):
        with tempfile.TemporaryDirectory() as home:
            file = Path(home, ".openmpi/mca-params.conf")
            file.parent.mkdir()
            file.write_text(f"osc = {selection}\n")
            env = {
                "the environment": {"OMPI_MCA_osc": selection},
                "the user's file": {"HOME": home},
                "a named file": {"OMPI_MCA_mca_base_param_files": str(file)},
            }[source]
            Job("tests/shim/rma", 2, args=SMOKE[:1], env=env, shim=True).run(setup)


def tests() -> Iterator[Test]:
    for source in ("the environment", "the user's file", "a named file"):
        yield Test(f"osc without sm in {source}", partial(select, source))
