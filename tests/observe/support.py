"""What the tests of the profile share."""

import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from runner import Job, Result, Setup, execute, require

MPI = Job("tests/observe/mpi_load", 2, args=["planted"], shim=True)
ARMCI = Job("tests/observe/armci_load", 2)


def given(job: Job, **env: object) -> Job:
    return replace(job, env={**job.env, **{name: str(value) for name, value in env.items()}})


@contextmanager
def scratch() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder)


def report(setup: Setup, *arguments: str | Path, status: int = 0) -> Result:
    result = execute([setup.farside, "report", *arguments], check=False)
    require(result.status == status, result)
    return result


def expect(result: Result, *patterns: str) -> None:
    for pattern in patterns:
        require(re.search(pattern, result.output, re.MULTILINE), f"no /{pattern}/ in\n{result}")


def forbid(result: Result, pattern: str) -> None:
    require(not re.search(pattern, result.output, re.MULTILINE), f"/{pattern}/ is in\n{result}")


def first_screen(result: Result) -> Result:
    start = result.output.index("farside: profile of")
    return replace(result, output="".join(result.output[start:].splitlines(True)[:24]))
