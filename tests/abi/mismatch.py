"""Farside under an MPI that it was not built for. Each case ends with one line, and no crash."""

import re
from collections.abc import Iterator
from pathlib import Path

from package.consumers import flags
from package.support import in_scratch
from runner import Job, Setup, Test, execute, require
from runner.jobs import OPEN_MPI_ENV

from .support import AUTO, TITLES, build_program, mpi_libraries, other_mpi, require_one_line
from .support import without_other_builds


def run_under_the_other_mpi(setup: Setup, scratch: Path) -> None:
    other = other_mpi(without_other_builds(setup, scratch))
    expect = rf"no build for {TITLES[other.mpi]} \(/\S+\).* built for {TITLES[setup.mpi]};.*--with"
    program = build_program(other, scratch)
    require_one_line(execute([other.farside, "run", program], OPEN_MPI_ENV, check=False), expect, 1)
    result = execute([other.farside, "info", program], check=False)
    require(result.status == 1 and re.search(f"verdict: .*{expect}", result.output), result)
    for command in ("info", "check", "bench"):
        result = Job(other.farside, 1, AUTO, [command], expect="", fails=True).run(other)
        require_one_line(result, expect, 2)


def linked_under_the_other_mpi(setup: Setup, scratch: Path) -> None:
    other, lib, program = other_mpi(setup), setup.prefix / "lib", scratch / "program"
    both = f"built for {TITLES[setup.mpi]}, but the program uses {TITLES[other.mpi]}"
    remedy = f"{both}.*farside-armci-{other.mpi}"
    example = setup.source / "examples/strided_put.c"
    armci = flags(lib, "farside-armci")
    for libraries in (armci, [*mpi_libraries(other), *armci]):
        link = execute([other.mpicc, example, *libraries, "-o", program])
        require(re.search(f"warning: farside: this libarmci was {remedy}", link.output), link)
        result = execute([program], OPEN_MPI_ENV, check=False)
        require_one_line(result, rf"libarmci\S* was {remedy}", 1)
    link = execute([setup.mpicc, example, *armci, "-o", program])
    require(not link.output, link)

    build_program(other, scratch, *flags(lib, "farside-shim"))
    result = execute([program], OPEN_MPI_ENV, check=False)
    require_one_line(result, rf"libfarside_shim\S* was {remedy}", 1)


def the_standard_abi_without_its_build(setup: Setup, scratch: Path) -> None:
    """Debian has no such library, so a mock has its name. tests/matrix has the real one."""
    single, library = without_other_builds(setup, scratch), scratch / "libmpi_abi.so.1"
    (scratch / "mpi.c").write_text("void MPI_Init(void) {}\nvoid PMPI_Comm_rank(void) {}\n")
    (scratch / "main.c").write_text("void MPI_Init(void);\nint main(void) { MPI_Init(); }\n")
    execute(["gcc", "-shared", "-fPIC", scratch / "mpi.c", "-o", library])
    execute(["gcc", scratch / "main.c", library, "-o", scratch / "program"])
    result = execute([single.farside, "run", scratch / "program"], check=False)
    require_one_line(result, rf"no build for MPI's standard ABI \({library}\)", 1)


def the_shim_behind_mpi(setup: Setup, scratch: Path) -> None:
    shim = flags(setup.prefix / "lib", "farside-shim")
    program = build_program(setup, scratch, *mpi_libraries(setup), *shim)
    result = Job(program, 1, AUTO, ["no-window"], expect="").run(setup)
    require_one_line(result, r"libmpi\S* comes before libfarside_shim, so Farside does nothing", 0)


def the_wrong_launcher_for_a_named_abi(setup: Setup, scratch: Path) -> None:
    """Each process would be a job by itself, and pass any check."""
    other = other_mpi(setup)
    expect = "^farside: .* started 2 processes, but MPI sees each one alone"
    words = [f"--mpi= {setup.mpi.upper()}", "check"]
    result = Job(setup.farside, 2, AUTO, words, expect=expect, fails=True).run(other)
    require(result.status == 2 and "engine" not in result.output, result)


def tests() -> Iterator[Test]:
    yield in_scratch(run_under_the_other_mpi)
    yield in_scratch(linked_under_the_other_mpi)
    yield in_scratch(the_standard_abi_without_its_build, once_with="mpich")
    yield in_scratch(the_shim_behind_mpi, once_with="openmpi")
    yield in_scratch(the_wrong_launcher_for_a_named_abi)
