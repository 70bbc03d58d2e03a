"""The build for aarch64, under qemu-user and the host's launcher.

The emulator keeps the host's ordering of memory, so this cannot show a missing barrier."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from package.consumers import ON_FARSIDE, PATCH
from runner import MESSAGES, SHARED, Job, Place, Setup, Test, execute
from unit.cases import PLAIN, WITH_MPI


def emulated(folder: Path, program: str, *words: str, preload: str = "") -> list[str]:
    build, sysroot = folder / "arm-build", folder / "arm-sysroot"
    system = [sysroot / top / "aarch64-linux-gnu" for top in ("lib", "usr/lib")]
    env = [f"LD_LIBRARY_PATH={':'.join(map(str, [build / 'install/lib', *system]))}"]
    env += [f"LD_PRELOAD={build / preload}"] if preload else []
    options = [word for setting in env for word in ("-E", setting)]
    # The emulator has no System V shared memory or cross-memory attach, and -E splits at commas.
    qemu = ["env", "UCX_TLS=posix,self", "qemu-aarch64", "-L", str(sysroot), *options]
    return [*qemu, str(build / program), *words]


def job(command: list[str], ranks: int, place: Place, expect: str, setup: Setup) -> None:
    hydra = replace(setup, mpi="mpich", mpiexec="mpiexec.mpich", crowded=False)
    Job("/usr/bin/env", ranks, place, command, expect=expect, seconds=600).run(hydra)


def unit(command: list[str], setup: Setup) -> None:
    execute(command, {"CK_TIMEOUT_MULTIPLIER": "30"}, 900 * setup.slowdown)


def tests(folder: Path) -> Iterator[Test]:
    check = emulated(folder, "install/libexec/farside/farside-check")
    armci = emulated(folder, "examples/strided_put")
    shim = emulated(folder, "mpi_rma", preload="install/lib/libfarside_preload.so")
    for name, command, expect in [
        ("check", check, "(?s)^engine: right.*^native: right"),
        ("ARMCI example", armci, PATCH),
        ("shim example", shim, ON_FARSIDE),
    ]:
        for place in (SHARED, MESSAGES):
            yield Test(f"aarch64 {name} {place.name}", partial(job, command, 2, place, expect))
    for suite in PLAIN + WITH_MPI:
        command = emulated(folder, "tests/unit/unit", suite)
        yield Test(f"aarch64 unit {suite}", partial(unit, command))
