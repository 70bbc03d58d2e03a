"""The libraries under comparison, and how the benchmarks are built against each."""

import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from .tools import SOURCE, Problem, output_of

BENCHMARKS = SOURCE / "benchmarks"


@dataclass(frozen=True)
class Library:
    name: str
    flags: tuple[str, ...]


@dataclass(frozen=True)
class Contender:
    name: str
    library: Library
    ours: bool
    env: Mapping[str, str] = field(default_factory=dict)
    wrapper: Sequence[str] = ()  # goes between the launcher and the program


def installed(prefix: Path, *places: str) -> Path:
    for place in places:
        if (prefix / place).is_file():
            return (prefix / place).absolute()
    raise Problem(f"{prefix} has no {' or '.join(places)}")


def library_at(name: str, prefix: Path) -> Library:
    """Names both files outright, since Debian's ARMCI-MPI is on the default search paths."""
    header = installed(prefix, "include/armci.h")
    places = [f"{folder}/libarmci.{kind}" for kind in ("so", "a") for folder in ("lib", "lib64")]
    binary = installed(prefix, *places)
    run_path = ("-Xlinker", "-rpath", "-Xlinker", str(binary.parent))
    return Library(name, (f"-I{header.parent}", str(binary), *run_path))


def line_up(
    mpi: str,
    prefix: Path,
    native: bool,
    peers: Sequence[tuple[str, str]],
    host_windows: Mapping[str, str],
) -> list[Contender]:
    """`host_windows` is the environment of those that use the MPI library's own windows."""
    farside = library_at("farside", prefix)
    shim = [str(installed(prefix, "bin/farside")), "run"]
    contenders = [Contender("farside", farside, True, wrapper=shim)]
    if native:
        env = {**host_windows, "FARSIDE_BACKEND": "native"}
        contenders.append(Contender("native", farside, True, env, shim))
    libraries = [Library("armci-mpi", (f"-larmci-{mpi}",))]
    libraries += [library_at(name, Path(place)) for name, place in peers]
    for library in libraries:
        if any(library.name == contender.name for contender in contenders):
            raise Problem(f"two contenders are called {library.name}")
        contenders.append(Contender(library.name, library, False, host_windows))
    return contenders


@cache
def program(mpi: str, library: Library, global_arrays: bool, work: Path) -> Path:
    """Builds the workload over Debian's Global Arrays, or else the rest of the benchmarks."""
    sources = sorted(BENCHMARKS.glob("core/*.c"))
    packages = f"lib{mpi}-dev and libarmci-mpi-dev"
    if global_arrays:
        sources.append(BENCHMARKS / "ga-workload.c")
        algebra = [f"-l:libscalapack-{mpi}.so.2.2", "-llapack", "-lblas", "-lgfortran"]
        link = ["-Wl,--wrap=ARMCI_Malloc", f"-lga-{mpi}", *library.flags, *algebra]
        packages = f"libglobalarrays-dev, libscalapack-{mpi}-dev, {packages}"
    else:
        sources += sorted(BENCHMARKS.glob("programs/*.c"))
        link = list(library.flags)
    path = work / f"{'ga' if global_arrays else 'bench'}-{library.name}"
    print(f"building {path.name}", file=sys.stderr, flush=True)
    compile_ = [f"mpicc.{mpi}", "-O2", "-std=c11", "-D_GNU_SOURCE", f"-I{SOURCE}", "-pthread"]
    output_of([*compile_, *sources, *link, "-lm", "-o", path], packages)
    return path
