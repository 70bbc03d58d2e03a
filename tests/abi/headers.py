"""The sources against other releases' headers, which are made here from the installed ones."""

import re
from collections.abc import Iterator
from pathlib import Path

from package.support import in_scratch
from runner import Setup, Skip, Test, execute, require


def rewrite(setup: Setup, scratch: Path, header: str, *edits: tuple[str, str]) -> None:
    """Puts an edited copy of an installed header in `scratch`."""
    (scratch / "find.c").write_text(f"#include <{header}>\n")
    listing = execute([setup.mpicc, "-M", scratch / "find.c"]).output.split()
    text = next(Path(word) for word in listing if word.endswith(f"/{header}")).read_text()
    for pattern, replacement in edits:
        text, count = re.subn(pattern, replacement, text)
        if not count:
            raise Skip(f"this {header} has no /{pattern}/ to change")
    (scratch / header).write_text(text)


def compile_sources(setup: Setup, scratch: Path, mentioning: str) -> None:
    folders = [setup.source / name for name in ("armci", "mpi_shim", "strided", "tools")]
    sources = [path for folder in folders for path in sorted(folder.rglob("*.c"))]
    sources = [path for path in sources if re.search(mentioning, path.read_text())]
    require(sources, f"no source mentions /{mentioning}/")
    includes = [scratch, setup.source, setup.source / "armci/include", setup.build]
    flags = ["-D_GNU_SOURCE", "-Wall", "-Werror", "-fsyntax-only", *(f"-I{i}" for i in includes)]
    execute([setup.mpicc, *flags, *sources])


def compiles_with_hwloc_2_1(setup: Setup, scratch: Path) -> None:
    later = r"\bHWLOC_TOPOLOGY_FLAG_(DONT_CHANGE_BINDING|RESTRICT_TO_\w+|IMPORT_SUPPORT|NO_\w+)"
    rewrite(setup, scratch, "hwloc.h", (later, r"ABSENT_\1"))
    compile_sources(setup, scratch, "hwloc_")


def compiles_with_hwloc_3(setup: Setup, scratch: Path) -> None:
    version = (r"(#define HWLOC_API_VERSION) \w+", r"\1 0x00030000")
    rewrite(setup, scratch, "hwloc.h", version, ("hwloc_obj_osdev_type_t type;", "long types;"))
    compile_sources(setup, scratch, "hwloc_")


def compiles_with_open_mpi_without_fortran(setup: Setup, scratch: Path) -> None:
    if setup.mpi != "openmpi":
        raise Skip("it needs Open MPI")
    rewrite(setup, scratch, "mpi.h", (r"(#define OMPI_HAVE_FORTRAN_\w+) 1", r"\1 0"))
    compile_sources(setup, scratch, r"MPI_(INTEGER|REAL|COMPLEX|LOGICAL)")


def tests() -> Iterator[Test]:
    yield in_scratch(compiles_with_hwloc_2_1, once_with="mpich")
    yield in_scratch(compiles_with_hwloc_3, once_with="mpich")
    yield in_scratch(compiles_with_open_mpi_without_fortran, once_with="openmpi")
