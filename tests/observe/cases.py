"""The profile and its report."""

from collections.abc import Iterator

from runner import Test

from . import command, figures


def tests() -> Iterator[Test]:
    yield from figures.tests()
    yield from command.tests()
