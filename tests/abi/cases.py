"""tests/matrix runs the same programs on other MPI libraries than Debian's."""

from collections.abc import Iterator

from runner import Test

from . import cmake, headers, inspection, mismatch, serving


def tests() -> Iterator[Test]:
    for module in (serving, mismatch, inspection, cmake, headers):
        yield from module.tests()
