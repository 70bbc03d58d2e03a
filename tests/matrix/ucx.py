"""The wire's tests on other releases of UCX. Debian's MPICH runs on the same copy."""

import os
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from unittest.mock import patch

from runner import TWO_HOSTS, Job, Setup, Test
from wire import cases, guest


def is_the_one_in_use(home: Path, setup: Setup) -> None:
    version = next(home.glob("conda-meta/ucx-[0-9]*.json")).name.split("-")[1]
    expect = f"^wire's library: UCX {re.escape(version)}$"
    Job(setup.farside, 2, TWO_HOSTS, ["info"], expect=expect).run(setup)


def run_on(home: Path, test: Test, setup: Setup) -> None:
    with patch.dict(os.environ, LD_LIBRARY_PATH=str(home / "lib")):
        test.run(setup)


def tests(folder: Path) -> Iterator[Test]:
    yield from (Test(f"Debian's UCX {test.name}", test.run) for test in cases.tests())
    for name, chosen in [
        ("oldest", list(cases.tests())),
        # On this one, MPICH's own sends fail without a free descriptor.
        ("newest", [test for test in cases.tests() if "no descriptors" not in test.name]),
        # The last release whose default protocols leave every get to the target.
        ("1.18", [guest.stopped_target().test()]),
    ]:
        home = folder / f"ucx-{name}"
        for test in [Test("is in use", partial(is_the_one_in_use, home)), *chosen]:
            yield Test(f"UCX {name} {test.name}", partial(run_on, home, test))
