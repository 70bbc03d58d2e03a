"""`farside info PROGRAM`, and the warning of `farside run` for a program that it cannot reach."""

import os
import random
import re
import shutil
from collections.abc import Iterator
from pathlib import Path

from package.consumers import build_example
from package.support import in_scratch
from runner import Job, Setup, Skip, Test, execute, require

from .support import AUTO, PYTHON, build_program, require_one_line


def describe(setup: Setup, program: str | Path, status: int, *lines: str) -> None:
    result = execute([setup.farside, "info", program], check=False)
    found = all(re.search(f"(?m)^{line}", result.output) for line in lines)
    require(result.status == status and found, f"expected {status} and {lines}\n{result}")


def info_describes_programs(setup: Setup, scratch: Path) -> None:
    program = build_program(setup, scratch, "-s")
    mpi = rf"MPI library: /\S+libmpi\S+ \(ABI: {setup.mpi}\)"
    describe(setup, program, 0, mpi, "ARMCI: none", "verdict: `farside run` serves its windows")
    program = build_example(setup, "strided_put", scratch, setup.armci_flags)
    describe(setup, program, 0, mpi, "ARMCI: Farside, in .*libarmci", "verdict: it is linked to")
    describe(setup, PYTHON, 0, f"verdict: it starts with no MPI; .*{setup.mpi}")
    if setup.debian and shutil.which(f"nwchem.{setup.mpi}"):
        describe(setup, f"nwchem.{setup.mpi}", 0, "ARMCI: ARMCI-MPI", "makes MPI windows: yes")

    # As conda-forge's NWChem is, which tests/matrix has.
    text = '#include <mpi.h>\nconst char *name = "%s";\nint main(void) { return MPI_Init(0, 0); }\n'
    for name, verdict in [("comex_init", "ComEx makes no"), ("other", "it makes no MPI windows")]:
        (scratch / "plain.c").write_text(text % name)
        execute([setup.mpicc, "-s", scratch / "plain.c", "-o", program])
        describe(setup, program, 1, f"verdict: Farside can do nothing: {verdict}")


def unreachable_programs_are_told(setup: Setup, scratch: Path) -> None:
    (scratch / "empty.c").write_text("int main(void) { return 7; }\n")
    program = scratch / "empty"
    execute(["gcc", "-static", scratch / "empty.c", "-o", program])
    result = execute([setup.farside, "run", program], check=False)
    require_one_line(result, f"nothing for {program}: it is linked statically", 7)
    describe(setup, program, 1, "verdict: Farside can do nothing: it is linked statically")

    if os.geteuid() == 0:
        execute(["gcc", scratch / "empty.c", "-o", program])
        os.chown(program, 0, 65534)
        program.chmod(0o2755)
        describe(setup, program, 1, "verdict: Farside can do nothing: it gains privileges")


def a_static_mpi_is_told(setup: Setup, scratch: Path) -> None:
    archive = Path(execute([setup.mpicc, "-print-file-name=libmpich.a"]).output.strip())
    if not setup.debian or setup.mpi != "mpich" or not archive.is_file():
        raise Skip("needs Debian's libmpich.a")
    program = build_program(setup, scratch, archive, "-lhwloc", "-lucp", "-lucs", "-lm")
    for _ in ("with symbols", "stripped"):
        result = Job(program, 2, AUTO, ["no-window"], shim=True, expect="").run(setup)
        require_one_line(result, "its MPI is linked statically; link it to MPI's shared", 0)
        execute(["strip", program])


def damaged_files_crash_nothing(setup: Setup, scratch: Path) -> None:
    """They have no interpreter, so that nothing but our own reader sees them."""
    whole = (setup.prefix / "lib/libfarside_preload.so").read_bytes()
    sections = int.from_bytes(whole[40:48], "little")
    draw = random.Random(os.environ.get("TEST_SEED", "1"))
    for _ in range(100):
        damaged = bytearray(whole)
        for _ in range(30):
            position = draw.choice([draw.randrange(40, 64), draw.randrange(sections, len(whole))])
            damaged[position] = draw.choice([0, 1, 127, 255, damaged[position], damaged[position]])
        size = draw.choice([len(whole), len(whole), draw.randrange(64), draw.randrange(len(whole))])
        (scratch / "damaged").write_bytes(damaged[:size])
        result = execute([setup.farside, "info", scratch / "damaged"], check=False)
        require(result.status in (0, 1) and "verdict: " in result.output, result)


def tests() -> Iterator[Test]:
    yield in_scratch(info_describes_programs)
    yield in_scratch(unreachable_programs_are_told, once_with="openmpi")
    yield in_scratch(a_static_mpi_is_told, once_with="mpich")
    yield in_scratch(damaged_files_crash_nothing, once_with="openmpi")
