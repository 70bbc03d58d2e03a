"""`scripts/test --matrix` prepares a folder for these, and names it in TEST_MATRIX."""

import os
from collections.abc import Iterator
from pathlib import Path

from package.release import install_from_a_git_url
from package.support import in_scratch
from runner import Test

from . import arm, libraries, slurm, ucx


def tests() -> Iterator[Test]:
    if folder := os.environ.get("TEST_MATRIX"):
        yield from libraries.tests(Path(folder).resolve())
        yield from ucx.tests(Path(folder).resolve())
        yield from slurm.tests(Path(folder).resolve())
        yield from arm.tests(Path(folder).resolve())
        yield in_scratch(install_from_a_git_url)
