"""The same installation under each library. conda-forge's are in environments of their own."""

import re
import shutil
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from abi.support import PYTHON, SERVED, require_only_mpi
from package.command import TINY_BENCH
from package.consumers import PATCH, flags
from runner import MESSAGES, SHARED, TWO_HOSTS, Job, Place, Result, Setup, Skip, Test
from runner import execute, require

DEBIAN = Path("/usr/lib/x86_64-linux-gnu")


@dataclass(frozen=True)
class Library:
    name: str
    abi: str
    home: Path | None = None  # None for Debian's
    wrapper: str = "mpicc"
    link: Sequence[str] = ()  # for one that comes without a wrapper
    env: Mapping[str, str] = field(default_factory=dict)
    python: bool = True

    @property
    def folder(self) -> Path:
        return self.home / "lib" if self.home else DEBIAN

    def setup(self, setup: Setup) -> Setup:
        family = "openmpi" if self.abi == "openmpi" else "mpich"
        tools = [f"{tool}.{family}" for tool in ("mpicc", "mpiexec")]
        if self.home:
            tools = [str(self.home / "bin" / tool) for tool in (self.wrapper, "mpiexec")]
        # A crowded MPICH job would have Debian's library preloaded along with the yielding helper.
        crowded = setup.crowded and family == "openmpi"
        return replace(setup, mpi=family, mpicc=tools[0], mpiexec=tools[1], crowded=crowded)

    def compile(self, setup: Setup, source: str, program: Path, *libraries: str) -> Path:
        compiler = "gcc" if self.link else setup.mpicc
        words = [compiler, "-D_GNU_SOURCE", str(setup.source / source), *libraries, *self.link]
        env = {"MPICH_CC": "gcc", "OMPI_CC": "gcc"}
        execute([*words, f"-Wl,-rpath,{self.folder}", "-o", program], env)
        return program

    def run(self, setup: Setup, job: Job) -> Result:
        return replace(job, env={**self.env, **job.env}).run(setup)


def libraries(folder: Path) -> list[Library]:
    mpich, intel = folder / "mpich", folder / "impi"
    # Intel's package has no headers, and those of any library of the ABI will do.
    link = ["-I/usr/include/x86_64-linux-gnu/mpich", f"-L{intel}/lib", "-lmpi"]
    intel_env = {"I_MPI_ROOT": str(intel), "FI_PROVIDER_PATH": str(intel / "lib")}
    # These complain on some hosts. tests/two-hosts turns TCP back on.
    quiet = {"OMPI_MCA_btl": "^tcp", "OMPI_MCA_osc": "^ucx"}
    return [
        Library("Debian's MPICH", "mpich"),
        Library("Debian's Open MPI", "openmpi"),
        Library("MPICH 5", "mpich", mpich),
        Library("MPICH 5 standard ABI", "standard", mpich, "mpicc_abi", python=False),
        Library("Open MPI 5", "openmpi", folder / "openmpi", env=quiet),
        Library("MVAPICH", "mpich", folder / "mvapich", python=False),
        Library("Intel MPI", "mpich", intel, link=link, env=intel_env, python=False),
    ]


def rma_program(library: Library, setup: Setup, place: Place, scratch: Path) -> None:
    program = library.compile(setup, "tests/abi/program.c", scratch / "program")
    result = library.run(setup, Job(program, 2, place, shim=True, expect=SERVED))
    require_only_mpi(result, library.folder)


def sessions(library: Library, setup: Setup, place: Place, scratch: Path) -> None:
    program = library.compile(setup, "tests/abi/program.c", scratch / "program")
    for mode, windows in [("session", 1), ("two-sessions", 2), ("session-then-init", 2)]:
        result = library.run(setup, Job(program, 2, place, [mode], shim=True, expect=""))
        if "no sessions" in result.output:
            raise Skip("this MPI has no sessions")
        require(len(re.findall(f"(?m){SERVED}", result.output)) == windows, result)


def armci_program(library: Library, setup: Setup, place: Place, scratch: Path) -> None:
    armci = flags(setup.prefix / "lib", f"farside-armci-{library.abi}")
    program = library.compile(setup, "examples/strided_put.c", scratch / "program", *armci)
    listing = execute(["ldd", program]).output
    found = re.findall(r"libmpi(?:ch|_abi)?\.so\S* => (\S+)", listing)
    require([Path(path).resolve().parent for path in found] == [library.folder], listing)
    library.run(setup, Job(program, 2, place, expect=PATCH))


def check_and_bench(library: Library, setup: Setup, place: Place, scratch: Path) -> None:
    named = ["--mpi", "standard"] if library.abi == "standard" else []
    # Between hosts, the libraries' own windows are not all right, or even there.
    words = [*named, "check", *(["engine"] if place.hosts > 1 else [])]
    expect = rf"(?s)^loaded from: (\S+) \(ABI: {library.abi}\).*^engine: right"
    result = library.run(setup, Job(setup.farside, 2, place, words, expect=expect))
    loaded = re.findall(r"loaded from: (\S+)", result.output)
    require(Path(loaded[0]).resolve().parent == library.folder, result)
    library.run(setup, Job(setup.farside, 2, place, [*named, *TINY_BENCH], expect="^3x5 "))


def mpi4py(library: Library, setup: Setup, place: Place, scratch: Path) -> None:
    python = library.home / "bin/python" if library.home else Path(PYTHON)
    script = str(setup.source / "tests/abi/with_mpi4py.py")
    result = library.run(setup, Job(python, 2, place, [script], shim=True, expect=SERVED))
    require_only_mpi(result, library.folder)


Check = Callable[[Library, Setup, Place, Path], None]


def attempt(check: Check, library: Library, place: Place, setup: Setup) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        check(library, library.setup(setup), place, Path(scratch))


def nwchem_with_comex(folder: Path, setup: Setup) -> None:
    home = folder / "nwchem"
    result = execute([setup.farside, "info", home / "bin/nwchem"], check=False)
    require(result.status == 1 and "\nARMCI: ComEx, in " in result.output, result)
    library = Library("NWChem's", "openmpi", home, env={"OMPI_MCA_btl": "^tcp"})
    env = {"NWCHEM_BASIS_LIBRARY": f"{home}/share/nwchem/libraries/", "OMP_NUM_THREADS": "1"}
    with tempfile.TemporaryDirectory() as scratch:
        shutil.copy(setup.source / "tests/shim/ammonia.nw", scratch)
        expect = "^farside: .*made no MPI window, so Farside did nothing"
        job = Job(home / "bin/nwchem", 2, SHARED, ["ammonia.nw"], env, True, expect)
        library.run(library.setup(setup), replace(job, cwd=Path(scratch)))


def tests(folder: Path) -> Iterator[Test]:
    for library in libraries(folder):
        checks: list[Check] = [rma_program, sessions, armci_program, check_and_bench]
        # Debian's mpi4py is built for its Open MPI.
        checks += [mpi4py] if library.python and library.name != "Debian's MPICH" else []
        for check in checks:
            for place in (SHARED, MESSAGES, TWO_HOSTS):
                name = f"{library.name} {check.__name__.replace('_', ' ')} {place.name}"
                yield Test(name, partial(attempt, check, library, place))
    yield Test("NWChem with ComEx", partial(nwchem_with_comex, folder))
