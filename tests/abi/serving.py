"""A program keeps its own MPI, and gets Farside's windows however it starts."""

import re
import shutil
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from package.consumers import PATCH, build_example, flags
from package.support import in_scratch
from runner import MESSAGES, NATIVE, SHARED, Job, Setup, Skip, Test, execute, require

from .support import AUTO, PYTHON, SERVED, build_program, require_only_mpi

# The program as a plugin, so that its MPI comes late and stays out of the global scope.
LOAD_LATE = "import ctypes, sys; sys.exit(ctypes.CDLL(sys.argv[1]).main(0, None))"


def renamed_mpich(setup: Setup, folder: Path) -> list[str]:
    """Flags for Debian's MPICH under the name that other libraries of its ABI have."""
    if setup.mpi != "mpich" or not setup.debian:
        raise Skip("needs Debian's MPICH")
    original = Path(execute([setup.mpicc, "-print-file-name=libmpich.so"]).output.strip())
    contents = original.read_bytes().replace(b"libmpich.so.12\0", b"libmpi.so.12\0\0\0")
    (folder / "libmpi.so.12").write_bytes(contents)
    shown = execute([setup.mpicc, "-show"]).output.split()
    includes = [word for word in shown if word.startswith("-I")]
    return [*includes, str(folder / "libmpi.so.12"), f"-Wl,-rpath,{folder}"]


def another_library_of_the_abi(setup: Setup, scratch: Path) -> None:
    mpi, lib = renamed_mpich(setup, scratch), setup.prefix / "lib"
    program = build_program(setup, scratch, *mpi, compiler="gcc")
    require_only_mpi(Job(program, 2, MESSAGES, shim=True, expect=SERVED).run(setup), scratch)

    build_program(setup, scratch, *flags(lib, "farside-shim"), *mpi, compiler="gcc")
    for shim in (False, True):
        require_only_mpi(Job(program, 2, shim=shim, expect=SERVED).run(setup), scratch)

    build_program(setup, scratch, "-shared", "-fPIC", *mpi, compiler="gcc")
    late = Job(PYTHON, 2, args=["-c", LOAD_LATE, str(program)], shim=True, expect=SERVED)
    # The helper that makes crowded ranks yield cannot reach such an MPI.
    require_only_mpi(replace(late, stock=True).run(setup), scratch)

    source = setup.source / "examples/strided_put.c"
    execute(["gcc", source, *flags(lib, "farside-armci"), *mpi, "-o", program])
    result = Job(program, 2, env={"LD_DEBUG": "files"}, expect="").run(setup)
    require(f"init: {scratch}/libmpi.so.12" in result.output, result)
    require(not re.search(rf"libmpich\.so.*(needed|loaded) by {lib}", result.output), result)
    Job(program, 2, expect=PATCH).run(setup)

    words = ["--mpi", str(scratch / "libmpi.so.12"), "check", "engine"]
    expect = rf"(?s)^loaded from: {scratch}/libmpi.so.12 .*^engine: right"
    Job(setup.farside, 2, args=words, expect=expect).run(setup)


def the_launcher_brings_its_library(setup: Setup, scratch: Path) -> None:
    for name in ("bin", "lib"):
        (scratch / name).mkdir()
    renamed_mpich(setup, scratch / "lib")
    for name in ("mpiexec.hydra", "hydra_pmi_proxy"):
        shutil.copy(f"/usr/bin/{name}", scratch / "bin")
    result = execute([scratch / "bin/mpiexec.hydra", "-n", "1", setup.farside, "info"])
    require(f"loaded from: {scratch}/lib/libmpi.so.12 " in result.output, result)


def a_program_that_names_no_mpi(setup: Setup, scratch: Path) -> None:
    """It gets the one that Farside was configured with."""
    source = scratch / "alone.c"
    source.write_text(
        "int ARMCI_Init(void), armci_msg_nproc(void), printf(const char *, ...);\n"
        'int main(void) { ARMCI_Init(); printf("%d ranks\\n", armci_msg_nproc()); }\n'
    )
    execute(["gcc", source, *setup.armci_flags, "-o", scratch / "alone"])
    Job(scratch / "alone", 2, expect="^2 ranks$").run(setup)


def sessions_alone(setup: Setup, scratch: Path) -> None:
    program = build_program(setup, scratch)
    if "no sessions" in Job(program, 1, args=["session"], shim=True, expect="").run(setup).output:
        raise Skip("this MPI has no sessions")
    for place, mode, windows in [
        (SHARED, "session", 1),
        (MESSAGES, "two-sessions", 2),
        (MESSAGES, "session-then-init", 2),
    ]:
        result = Job(program, 2, place, [mode], shim=True, expect="").run(setup)
        require(len(re.findall(f"(?m){SERVED}", result.output)) == windows, result)


def large_counts_whatever_the_library_has(setup: Setup, scratch: Path) -> None:
    program = build_program(setup, scratch)
    for place, owner in [(SHARED, "Farside"), (NATIVE, "MPI")]:
        Job(program, 1, place, ["look-up"], shim=True, expect=f"^it put 7 on {owner}'s").run(setup)


def no_window_is_reported(setup: Setup, scratch: Path) -> None:
    program = build_program(setup, scratch)
    for mode, lines in [("no-window", 1), ("window", 0)]:
        result = Job(program, 2, AUTO, [mode], shim=True, expect="").run(setup)
        require(result.output.count("made no MPI window, so Farside did nothing") == lines, result)
    build_example(setup, "strided_put", scratch, setup.armci_flags)
    result = Job(scratch / "strided_put", 2, shim=True, expect=PATCH).run(setup)
    require("farside:" not in result.output, result)


def tests() -> Iterator[Test]:
    yield in_scratch(another_library_of_the_abi, once_with="mpich")
    yield in_scratch(the_launcher_brings_its_library, once_with="mpich")
    yield in_scratch(a_program_that_names_no_mpi)
    yield in_scratch(sessions_alone)
    yield in_scratch(large_counts_whatever_the_library_has)
    yield in_scratch(no_window_is_reported, once_with="openmpi")
