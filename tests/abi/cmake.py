"""CMake projects in each language, which name MPI before Farside or after it."""

import re
import shutil
from collections.abc import Iterator
from pathlib import Path

from package.consumers import ON_FARSIDE, PATCH
from package.support import in_scratch
from runner import MESSAGES, Job, Result, Setup, Test, execute, require

from .support import other_mpi, without_other_builds

MPI_FIRST = "find_package(MPI REQUIRED)\nfind_package(Farside REQUIRED)\n"
FARSIDE_FIRST = "find_package(Farside REQUIRED)\nfind_package(MPI REQUIRED)\n"
# ARMCI_Init would raise the level by itself, so only MPI_Init shows whose wrapper comes first.
THREAD_LEVEL = """
#define OMPI_SKIP_MPICXX
#define MPICH_SKIP_MPICXX
#include <armci.h>
#include <cstdio>
int main()
{
    int level;
    MPI_Init(nullptr, nullptr);
    ARMCI_Init();
    MPI_Query_thread(&level);
    std::puts(level == MPI_THREAD_MULTIPLE ? "raised" : "as asked");
    ARMCI_Finalize();
    return MPI_Finalize();
}
"""


def configure(setup: Setup, folder: Path, language: str, body: str, *options: str) -> Result:
    head = f"cmake_minimum_required(VERSION 3.16)\nproject(consumer {language})\n"
    (folder / "CMakeLists.txt").write_text(head + body)
    shutil.rmtree(folder / "build", ignore_errors=True)
    words = ["cmake", "-S", ".", "-B", "build", f"-DCMAKE_PREFIX_PATH={setup.prefix}", *options]
    return execute(words, seconds=120 * setup.slowdown, cwd=folder, check=False)


def build(setup: Setup, folder: Path, language: str, body: str, *options: str) -> None:
    result = configure(setup, folder, language, body, *options)
    require(result.status == 0, result)
    execute(["cmake", "--build", folder / "build"])


def program(name: str, source: Path, libraries: str) -> str:
    return f"add_executable({name} {source})\ntarget_link_libraries({name} {libraries})\n"


def cmake_with_mpi_first(setup: Setup, scratch: Path) -> None:
    examples = setup.source / "examples"
    body = program("shim", examples / "mpi_rma.c", "MPI::MPI_C Farside::shim")
    body += program("armci", examples / "strided_put.c", "MPI::MPI_C Farside::armci")
    body += program("both", examples / "strided_put.c", "Farside::armci MPI::MPI_C Farside::shim")
    build(setup, scratch, "C", MPI_FIRST + body, f"-DMPI_C_COMPILER={setup.mpicc}")
    Job(scratch / "build/shim", 2, expect=ON_FARSIDE).run(setup)
    for name in ("armci", "both"):
        result = Job(scratch / "build" / name, 2, MESSAGES, expect=PATCH).run(setup)
        require("farside:" not in result.output, result)


def cmake_in_cxx(setup: Setup, scratch: Path) -> None:
    (scratch / "level.cc").write_text(THREAD_LEVEL)
    body = program("level", scratch / "level.cc", "MPI::MPI_CXX Farside::armci")
    build(setup, scratch, "CXX", FARSIDE_FIRST + body)
    env = {"FARSIDE_WIRE": "mpi", "FARSIDE_PROGRESS": "thread"}
    Job(scratch / "build/level", 2, MESSAGES, env=env, expect="^raised").run(setup)


def cmake_in_fortran(setup: Setup, scratch: Path) -> None:
    source = setup.source / "tests/abi/window.f90"
    body = program("alone", source, "Farside::shim")
    body += program("after", source, "MPI::MPI_Fortran Farside::shim")
    build(setup, scratch, "Fortran", FARSIDE_FIRST + body)
    for name in ("alone", "after"):
        Job(scratch / "build" / name, 2, expect="^it is on Farside's window$").run(setup)


def cmake_refuses_the_other_mpi(setup: Setup, scratch: Path) -> None:
    other = other_mpi(without_other_builds(setup, scratch))
    result = configure(other, scratch, "C", MPI_FIRST, f"-DMPI_C_COMPILER={other.mpicc}")
    expect = rf"built for {setup.mpi} \(\S+\), but the project uses {other.mpi} .*MPI_C_COMPILER"
    require(result.status and re.search(expect, " ".join(result.output.split())), result)


def tests() -> Iterator[Test]:
    yield in_scratch(cmake_with_mpi_first, once_with="mpich")
    yield in_scratch(cmake_in_cxx, once_with="openmpi")
    yield in_scratch(cmake_in_fortran)
    yield in_scratch(cmake_refuses_the_other_mpi, once_with="openmpi")
