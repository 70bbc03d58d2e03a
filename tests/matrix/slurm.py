"""Each library under srun, in the one-node cluster of tests/slurm-host."""

import re
import shutil
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from abi.support import SERVED, require_only_mpi
from runner import MESSAGES, Result, Setup, Skip, Test, execute, require
from runner.jobs import OPEN_MPI_ENV, why_no_hosts

from .libraries import DEBIAN, Library, libraries


def srun(setup: Setup, library: Library, plugin: str, *words: str | Path) -> Result:
    if why_no_hosts() or not shutil.which("slurmd"):
        raise Skip(why_no_hosts() or "needs slurmctld, slurmd and slurm-client")
    # Intel MPI speaks to Slurm through Slurm's own library.
    env = {**OPEN_MPI_ENV, **library.env, "I_MPI_PMI_LIBRARY": str(DEBIAN / "libpmi2.so.0")}
    command = [f"{setup.source}/tests/slurm-host", "srun", "-n", "2", f"--mpi={plugin}"]
    return execute([*command, setup.farside, *words], env | {**MESSAGES.env}, check=False)


def under_srun(library: Library, setup: Setup) -> None:
    plugin = "pmix" if library.abi == "openmpi" else "pmi2"
    with tempfile.TemporaryDirectory() as scratch:
        program = library.compile(library.setup(setup), "tests/abi/program.c", Path(scratch) / "a")
        result = srun(setup, library, plugin, "run", program)
    require(result.status == 0 and re.search(f"(?m){SERVED}", result.output), result)
    require_only_mpi(result, library.folder)

    # srun comes with no MPI, so the helpers are told which.
    path = re.findall(r"(?m)^MPI library: (.*)", result.output)[0]
    result = srun(setup, library, plugin, "--mpi", path, "check", "engine")
    require(result.status == 0 and "\nengine: right" in result.output, result)


def the_wrong_plugin_is_told(setup: Setup) -> None:
    result = srun(setup, Library("Debian's MPICH", "mpich"), "none", "--mpi", "mpich", "check")
    require(result.status == 2 and "give srun the right --mpi" in result.output, result)


def tests(folder: Path) -> Iterator[Test]:
    for library in libraries(folder):
        yield Test(f"{library.name} under srun", partial(under_srun, library))
    yield Test("srun with the wrong plugin", the_wrong_plugin_is_told)
