"""What the package tests share."""

import tempfile
from collections.abc import Callable
from pathlib import Path

from runner import Setup, Test


def in_scratch(check: Callable[[Setup, Path], object], once_with: str = "") -> Test:
    """A test that is given an empty folder. It is named after its function."""

    def run(setup: Setup) -> None:
        with tempfile.TemporaryDirectory() as folder:
            check(setup, Path(folder).resolve())

    return Test(check.__name__.replace("_", " "), run, once_with)
