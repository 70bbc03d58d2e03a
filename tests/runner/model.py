"""What a test is, what it runs against, and how it starts a process."""

import contextlib
import os
import shlex
import signal
import subprocess
import tempfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
GRACE_SECONDS = 3
FULL = os.environ.get("TEST_FULL") == "1"  # also run what takes too long for every change


class Failure(Exception):
    """The test failed, for this reason."""


class Skip(Exception):
    """The test cannot run on this machine, for this reason."""


@dataclass(frozen=True)
class Setup:
    """One build of Farside, installed, and the MPI that it was built for."""

    mpi: str  # "mpich" or "openmpi"
    build: Path
    prefix: Path
    mpicc: str
    mpifort: str
    mpiexec: str
    debian: bool  # Debian's MPI, which its Global Arrays, NWChem and mpi4py are built for
    slowdown: float = 1  # stretches every time limit
    source: Path = SOURCE
    sanitizer: str = ""  # "address" or "thread"
    crowded: bool = False  # other jobs share the cores, so ranks that wait should yield
    wire: str = ""  # "mpi" or "rdma", for every job whose placement names none

    @property
    def has_ucx(self) -> bool:
        return "#define FS_UCX_FOLDER" in (self.build / "config.h").read_text()

    @property
    def farside(self) -> str:
        return str(self.prefix / "bin/farside")

    @property
    def armci_flags(self) -> list[str]:
        """Compile and link against the installed library, never another ARMCI on the system."""
        lib = self.prefix / "lib"
        return [f"-I{self.prefix}/include", f"{lib}/libarmci.so", f"-Wl,-rpath,{lib}"]


@dataclass(frozen=True)
class Test:
    name: str
    run: Callable[[Setup], object]  # raises Failure or Skip, or passes
    once_with: str = ""  # the MPI hardly matters, so of a pair of suites only this one runs it


@dataclass(frozen=True)
class Result:
    command: str
    status: int
    output: str  # both streams

    def __str__(self) -> str:
        return f"$ {self.command}\n{self.output[-4000:]}(exit status {self.status})"


def require(condition: object, reason: object) -> None:
    if not condition:
        raise Failure(str(reason))


def stop(process: "subprocess.Popen[bytes]") -> None:
    """Ends a process group that we started. A launcher gets the chance to end its ranks."""
    for how in (signal.SIGTERM, signal.SIGKILL):
        with contextlib.suppress(ProcessLookupError, subprocess.TimeoutExpired):
            os.killpg(process.pid, how)
            process.wait(GRACE_SECONDS)


def execute(
    command: Sequence[str | Path],
    env: Mapping[str, str] | None = None,
    seconds: float = 120,
    cwd: Path | None = None,
    check: bool = True,
) -> Result:
    """Runs a command under a time limit, free of the caller's own Farside settings."""
    added = dict(env or {})
    words = [str(word) for word in command]
    shown = shlex.join(["env", *(f"{name}={value}" for name, value in added.items()), *words])
    shown = f"cd {shlex.quote(str(cwd))} && {shown}" if cwd else shown
    kept = {n: v for n, v in os.environ.items() if not n.startswith(("FARSIDE_", "ARMCI_"))}
    with tempfile.TemporaryFile() as log:
        process = subprocess.Popen(
            words,
            env=kept | added,
            cwd=cwd,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
        )
        try:
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(seconds)
        finally:
            late = process.poll() is None
            if late:
                stop(process)
        log.seek(0)
        result = Result(shown, process.returncode, log.read().decode(errors="replace"))
    require(not late, f"no end within {seconds:g} s\n{result}")
    require(not check or result.status == 0, result)
    return result
