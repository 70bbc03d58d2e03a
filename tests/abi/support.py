"""What these tests share with tests/matrix."""

import re
import shutil
from dataclasses import replace
from pathlib import Path

from runner import Place, Result, Setup, Skip, execute, require

AUTO = Place("auto")
SERVED = "^2 ranks on Farside's window$"
TITLES = {"mpich": "MPICH", "openmpi": "Open MPI"}
# Debian's mpi4py is for its own interpreter. It loads MPI late, and with RTLD_LOCAL.
PYTHON = "/usr/bin/python3"


def build_program(setup: Setup, folder: Path, *flags: str | Path, compiler: str = "") -> Path:
    source = setup.source / "tests/abi/program.c"
    execute([compiler or setup.mpicc, "-D_GNU_SOURCE", source, *flags, "-o", folder / "program"])
    return folder / "program"


def other_mpi(setup: Setup) -> Setup:
    """The same installation, with the wrappers and the launcher of Debian's other MPI."""
    other = "openmpi" if setup.mpi == "mpich" else "mpich"
    if not setup.debian or not shutil.which(f"mpicc.{other}"):
        raise Skip("needs both of Debian's MPI libraries")
    mpicc, mpifort, mpiexec = (f"{name}.{other}" for name in ("mpicc", "mpifort", "mpiexec"))
    return replace(setup, mpi=other, mpicc=mpicc, mpifort=mpifort, mpiexec=mpiexec, crowded=False)


def without_other_builds(setup: Setup, scratch: Path) -> Setup:
    """A copy of the installation that serves one ABI, however it was configured."""
    prefix = scratch / "single"
    shutil.copytree(setup.prefix, prefix, symlinks=True, ignore=shutil.ignore_patterns("*.a"))
    shutil.rmtree(prefix / "lib/farside", ignore_errors=True)
    return replace(setup, prefix=prefix)


def mpi_libraries(setup: Setup) -> list[str]:
    """The flags by which the wrapper links MPI, to put it ahead of Farside."""
    return [word for word in execute([setup.mpicc, "-show"]).output.split() if word[:2] == "-l"]


def require_only_mpi(result: Result, folder: Path) -> None:
    paths = re.findall(r"(?m)^MPI library: (/.*)", result.output)
    loaded = {Path(path).resolve() for path in paths}
    require([path.parent for path in loaded] == [folder.resolve()], f"{loaded}\n{result}")


def require_one_line(result: Result, pattern: str, status: int) -> None:
    lines = [line for line in result.output.splitlines() if line.startswith("farside:")]
    require(result.status == status and len(lines) == 1 and re.search(pattern, lines[0]), result)
