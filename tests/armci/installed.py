"""What the installed library exports, and that tests really run on it."""

import re
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from runner import MESSAGES, Setup, Test, execute, require

from .script import running

MPI_WRAPPERS = {"MPI_Init", "MPI_Init_thread", "PMPI_Init", "PMPI_Init_thread"}
PROGRAMS = ["steps", "misuse", "profiling"]


def declared(setup: Setup) -> set[str]:
    """armcix.h includes the other two headers."""
    text = execute([setup.mpicc, "-E", "-P", setup.prefix / "include/armcix.h"]).output
    return set(re.findall(r"\b((?:P?ARMCIX?|p?armci)_\w+) *\(", text))


def symbols(path: Path, which: str) -> set[str]:
    listing = execute(["nm", "-D", which, "--format=just-symbols", path]).output
    return {name.partition("@")[0] for name in listing.split()}


def exported_names(setup: Setup) -> None:
    expected = declared(setup) | MPI_WRAPPERS
    actual = symbols(setup.prefix / "lib/libarmci.so", "--defined-only")
    missing, extra = sorted(expected - actual), sorted(actual - expected)
    require(not missing and not extra, f"missing: {missing}\nnot in the headers: {extra}")


def every_function_is_called(setup: Setup) -> None:
    called = symbols(setup.build / "tests/armci/steps", "--undefined-only")
    unused = sorted(n for n in declared(setup) - called if not n.startswith("PARMCI_"))
    require(not unused, f"no step calls {unused}")


def require_library(program: Path, folder: Path) -> None:
    """Another ARMCI may be on the default search paths, as a static or a shared library."""
    found = re.search(r"libarmci\S* => (\S+)", execute(["ldd", program]).output)
    library = Path(found[1]).resolve() if found else None
    require(library and library.parent == folder.resolve(), f"{program} loads {library}")
    require("ARMCI_Barrier" in symbols(program, "--undefined-only"), f"{program} has its own ARMCI")


def programs_use_this_build(setup: Setup) -> None:
    for name in PROGRAMS:
        require_library(setup.build / "tests/armci" / name, setup.build / ".libs")


def static_link(setup: Setup) -> None:
    """The wrapper of MPI_Init has to come along, or the busy target hangs."""
    here = setup.source / "tests/armci"
    others = {"misuse.c", "profiling.c", "saboteur.c", "pmpi_tool.c"}
    sources = [path for path in sorted(here.glob("*.c")) if path.name not in others]
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder) / "static"
        flags = ["-D_GNU_SOURCE", f"-I{setup.source}", f"-I{setup.prefix}/include", f"-o{program}"]
        libraries = [f"{setup.prefix}/lib/libarmci.a", "-lhwloc"]
        execute([setup.mpicc, *flags, *sources, here.parent / "harness/harness.c", *libraries])
        require("libarmci" not in execute(["ldd", program]).output, "it loads libarmci.so")
        job = running("", "binary_layout traffic one_thread target_in_barrier", 2, MESSAGES)
        replace(job, program=program).run(setup)


def tests() -> Iterator[Test]:
    for check in (exported_names, every_function_is_called, programs_use_this_build, static_link):
        yield Test(f"installed {check.__name__.replace('_', ' ')}", check)
