"""What the report makes of figures that are written here, and so are known exactly."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace

from runner import Result, Setup, Test, require

from . import stored
from .stored import Details, Row
from .support import expect, forbid, report, scratch

SECOND = 10**9


def shown(setup: Setup, ranks: int, details: Callable[[int], Details]) -> tuple[Result, Result]:
    """The text and the page, of a job in which gets and barriers each take 20% of the time."""
    with scratch() as folder:
        for rank in range(ranks):
            path, gets = folder / f"rank-{rank}.profile", {(rank + 1) % ranks: 20 * SECOND}
            stored.write(path, rank, ranks, gets, 20 * SECOND, details(rank))
        text = report(setup, folder, "--html", folder / "page")
        return text, replace(text, output=(folder / "page").read_text())


def puts(name: str, percent: float, saved: tuple[int, int] = (0, 0)) -> Row:
    return Row(name, {"put": (7, 700, int(percent * SECOND))}, saved)


def first_version(setup: Setup) -> None:
    rows = [puts(f"array {i}", 9 - i) for i in range(3)]
    old = shown(setup, 3, lambda _: Details(version=1, rows=rows))
    new = shown(setup, 3, lambda _: Details(rows=rows))
    expect(old[0], r' 7.0% +21 +2.1 KiB +put +"array 2"$', r' 20.0% +6000000 .* "grid"$')
    for before, after in zip(old, new):
        require(before.output == after.output, f"{before}\n{after}")
        forbid(before, "leaving out|cache|came last")


def cache(setup: Setup) -> None:
    """A window that the cache has made cheap is not among the costliest."""
    rows = [puts(f"array {i}", 1) for i in range(25)]
    rows += [puts("same", 0, (0, 512)), puts("kept", 0, (50, 1 << 20))]
    text, page = shown(setup, 2, lambda _: Details(rows=rows))
    expect(text, r'cache saved most on, of 2\n +100 +2.0 MiB +"kept"\n +0 +1.0 KiB +"same"\n\n')
    expect(page, "(?s)kept&#34;<td>100<td>2.0 MiB$.*>1 small row<.*same&#34;<td>0<td>1.0 KiB$")
    for output in (text, page):
        expect(output, "The cache had 100 hits, and saved as many round trips and 2.0 MiB")
    for output in shown(setup, 2, lambda _: Details(rows=rows[:-1])):
        expect(output, r"The cache saved 1.0 KiB\.", '^ +1.0 KiB +"same"$|same&#34;<td>1.0 KiB$')
        forbid(output, "hits")


def call_sites(setup: Setup) -> None:
    def details(rank: int) -> Details:
        waits = {
            0x10: ("barrier", 0.01 if rank == 3 else 12),
            0x20: ("barrier", 4 + rank / 10),  # none comes much later than the others
            0x30: ("collective", 5 if rank == 0 else 0.001),  # only the root waits
        }
        rows = [Row(at, {cost: (9, 0, int(wait * SECOND))}) for at, (cost, wait) in waits.items()]
        return Details(rows=rows)

    text, page = shown(setup, 5, details)
    expect(text, r"9.6% +45 +rank 3 +barrier +made-up\+0x10$", r"- +barrier +made-up\+0x20$")
    expect(text, r"- +collective +made-up\+0x30$", "costliest windows, of 1 kind$")
    expect(text, r"time,\s+is\s+made-up\+0x10")
    expect(page, r"made-up\+0x10<.*<td>45<td>rank 3<td>barrier$")


def scale_and_folding(setup: Setup) -> None:
    rows = [puts("large", 5), *(puts(f"small {i}", 0.7 - i / 100) for i in range(30))]
    text, page = shown(setup, 2, lambda _: Details(rows=rows))
    expect(text, r" 14.6% +27 more$")
    expect(page, r"(?s)large.*<details><summary>30 small rows, with 16.\d%.*small 0.*</details>")
    bars = re.findall(r"(?m)^<tr>.*flex:0 1 ([\d.]+)%.*<td>([\d.]+)%", page.output)
    require(len(bars) == 3 + 20, bars)
    require(all(abs(float(width) - float(share)) < 0.06 for width, share in bars), bars)


def advice(setup: Setup) -> None:
    def pieces(details: Details) -> dict[str, str]:
        text = shown(setup, 130, lambda _: details)[0].output.partition("\nAdvice")[2]
        return {piece.split()[0]: " ".join(piece.split()) for piece in text.split("\n- ")[1:]}

    for path, conditions, first in [
        ("messages", 0, "Try FARSIDE_CACHE=barrier"),
        ("messages", stored.BARRIER_CACHE, "Use fewer hosts"),
        ("messages", stored.BARRIER_CACHE | stored.NO_THREAD, "Set FARSIDE_PROGRESS=thread"),
        ("native", stored.CROWDED, "Start fewer ranks on each host"),
    ]:
        found = pieces(Details(path=path, conditions=conditions))
        require(re.search(f'"grid". {first}.*In the source', found["Transfers"]), found)
        require(re.search("fewer ranks.*In the source", found["Barriers,"]), found)


def tests() -> Iterator[Test]:
    for run in (first_version, cache, call_sites, scale_and_folding, advice):
        yield Test(f"report {run.__name__.replace('_', ' ')}", run, once_with="mpich")
