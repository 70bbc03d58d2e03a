"""Other people's builds against an installation: headers, pkg-config, CMake and the examples."""

import shlex
import shutil
from collections.abc import Iterator
from pathlib import Path

from armci.installed import require_library
from runner import MESSAGES, SHARED, Job, Setup, Skip, Test, execute, require

from .support import in_scratch

PATCH = r"^  0  0 11 12 13  0\n  0  0 14 15 16  0\n(  0){6}$"
ON_FARSIDE = "^the total is 3, on Farside's window$"

CMAKE_LISTS = """
cmake_minimum_required(VERSION 3.16)
project(consumer C)
find_package(Farside 99 QUIET)
if(Farside_FOUND)
  message(FATAL_ERROR "any version will do")
endif()
find_package(Farside 0.1 REQUIRED)
add_executable(strided_put ${EXAMPLES}/strided_put.c)
target_link_libraries(strided_put Farside::armci)
add_executable(mpi_rma ${EXAMPLES}/mpi_rma.c)
target_link_libraries(mpi_rma Farside::shim)
"""


def examples(prefix: Path) -> Path:
    return prefix / "share/doc/farside/examples"


def flags(libdir: Path, *words: str) -> list[str]:
    env = {"PKG_CONFIG_PATH": str(libdir / "pkgconfig")}
    return shlex.split(execute(["pkg-config", "--cflags", "--libs", *words], env).output)


def build_example(setup: Setup, name: str, folder: Path, libraries: list[str]) -> Path:
    source = examples(setup.prefix) / f"{name}.c"
    execute([setup.mpicc, "-Wall", "-Wextra", "-Werror", source, *libraries, "-o", folder / name])
    return folder / name


def headers_as_c99_and_cxx(setup: Setup, scratch: Path) -> None:
    shown = execute([setup.mpicc, "-show"]).output.split()
    common = [f"-isystem{word[2:]}" for word in shown if word.startswith("-I")]
    common += ["-Wall", "-Wextra", "-Wundef", "-pedantic", "-Werror", "-fsyntax-only"]
    common += ["-DOMPI_SKIP_MPICXX", "-DMPICH_SKIP_MPICXX", f"-I{setup.prefix}/include"]
    headers = sorted(path.name for path in (setup.prefix / "include").iterdir())
    require(headers == ["armci.h", "armcix.h", "message.h"], headers)
    for header in headers:
        (scratch / header).with_suffix("").write_text(f"#include <{header}>\n" * 2)
    for compiler in ("gcc", "clang"):
        for language in (["-xc", "-std=c99", "-Wstrict-prototypes"], ["-xc++", "-std=c++11"]):
            execute([compiler, *language, *common, *scratch.iterdir()])

    # A declaration outside extern "C" would conflict with these.
    names = ("ARMCI_Init(void)", "armci_msg_me(void)", "ARMCIX_Destroy_mutexes_hdl(SET)")
    text = "#include <armcix.h>\n#define SET armcix_mutex_hdl_t\n"
    (scratch / "linkage.cc").write_text(text + "".join(f'extern "C" int {n};\n' for n in names))
    execute(["gcc", *common, scratch / "linkage.cc"])


def example_strided_put(setup: Setup, scratch: Path) -> None:
    lib = setup.prefix / "lib"
    program = build_example(setup, "strided_put", scratch, flags(lib, "farside-armci"))
    require_library(program, lib)
    Job(program, 2, expect=PATCH).run(setup)


def example_global_arrays(setup: Setup, scratch: Path) -> None:
    if not setup.debian:
        raise Skip("Debian's Global Arrays is built for Debian's MPI")
    libraries = [f"-lga-{setup.mpi}", *flags(setup.prefix / "lib", "farside-armci")]
    libraries += [f"-lscalapack-{setup.mpi}", "-llapack", "-lblas", "-lgfortran", "-lm"]
    program = build_example(setup, "global_arrays", scratch, libraries)
    require_library(program, setup.prefix / "lib")
    squares = 100 * sum(row * row for row in range(1, 101))
    Job(program, 2, expect=f"^the sum of squares is {squares}$").run(setup)


def example_mpi_rma(setup: Setup, scratch: Path) -> None:
    program = build_example(setup, "mpi_rma", scratch, [])
    Job(program, 2, shim=True, expect=ON_FARSIDE).run(setup)
    Job(program, 1, expect="^the total is 1, on MPI's window$").run(setup)
    program = build_example(setup, "mpi_rma", scratch, flags(setup.prefix / "lib", "farside-shim"))
    Job(program, 2, expect=ON_FARSIDE).run(setup)


def static_linking_by_pkg_config(setup: Setup, scratch: Path) -> None:
    lib = scratch / "lib"
    shutil.copytree(setup.prefix / "lib", lib, ignore=shutil.ignore_patterns("*.so*"))
    for name, modules, expect in [
        ("strided_put", ["farside-armci"], PATCH),
        ("strided_put", ["farside-shim", "farside-armci"], PATCH),
        ("mpi_rma", ["farside-shim"], ON_FARSIDE),
    ]:
        libraries = flags(lib, "--static", f"--define-variable=libdir={lib}", *modules)
        program = build_example(setup, name, scratch, libraries)
        needed = execute(["ldd", program]).output
        require("libarmci" not in needed and "libfarside" not in needed, needed)
        Job(program, 2, MESSAGES, expect=expect).run(setup)


def cmake_package(setup: Setup, scratch: Path) -> None:
    (scratch / "CMakeLists.txt").write_text(CMAKE_LISTS)
    options = [f"-DCMAKE_PREFIX_PATH={setup.prefix}", f"-DEXAMPLES={examples(setup.prefix)}"]
    execute(["cmake", "-S", scratch, "-B", scratch, *options])
    execute(["cmake", "--build", scratch])
    require_library(scratch / "strided_put", setup.prefix / "lib")
    Job(scratch / "strided_put", 2, SHARED, expect=PATCH).run(setup)
    Job(scratch / "mpi_rma", 2, SHARED, expect=ON_FARSIDE).run(setup)


def tests() -> Iterator[Test]:
    yield in_scratch(headers_as_c99_and_cxx)
    yield in_scratch(example_strided_put)
    yield in_scratch(example_global_arrays)
    yield in_scratch(example_mpi_rma)
    yield in_scratch(static_linking_by_pkg_config)
    yield in_scratch(cmake_package)
