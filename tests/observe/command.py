"""`farside report`: its page and its trace, bad files, and a very large job."""

import json
import os
import random
import re
from collections.abc import Iterator
from dataclasses import replace
from html.parser import HTMLParser
from pathlib import Path
from typing import Any

from runner import FULL, MESSAGES, Setup, Test, execute, require

from . import stored
from .support import MPI, expect, first_screen, forbid, given, report, scratch

SECOND = 10**9


class Page(HTMLParser):
    def __init__(self, path: Path) -> None:
        super().__init__()
        self.tags: set[str] = set()
        self.attributes: set[str] = set()
        self.titles: list[str] = []
        self.text = ""
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.tags.add(tag)
        self.attributes |= {name for name, _ in attrs}
        self.titles += [value or "" for name, value in attrs if name == "title"]

    def handle_data(self, data: str) -> None:
        self.text += data


def slices(path: Path) -> list[dict[str, Any]]:
    events = json.loads(path.read_text(encoding="utf-8"))["traceEvents"]
    return [event for event in events if event["ph"] == "X"]


def names_stay_text(setup: Setup) -> None:
    name = "<img src=x>&lt;\"'\\ %s%n \x1b[2J\n\u009b\u202e\udcff \u00e9\u6f22"
    shown = "\"<img src=x>&lt;\"'\\ %s%n ?[2J??????? \u00e9\u6f22\""
    with scratch() as folder:
        result = given(MPI, TEST_NAME=name, FARSIDE_PROFILE=folder, FARSIDE_TIMELINE=1).run(setup)
        later = report(setup, folder, "--html", folder / "page", "--timeline", folder / "trace")
        page = Page(folder / "page")
        windows = {event["args"].get("window") for event in slices(folder / "trace")}
    for text in (result, later):
        expect(text, re.escape(shown))
        forbid(text, "[\x1b\u009b\u202e\ufffd]")
    require(shown in page.text and shown in windows, windows)
    require(not page.tags & {"img", "script", "link"}, page.tags)
    require(not page.attributes & {"src", "href"}, page.attributes)


def timeline(setup: Setup) -> None:
    job = given(replace(MPI, place=MESSAGES), FARSIDE_TIMELINE="On", FARSIDE_TIMELINE_SIZE="16M")
    with scratch() as folder:
        result = given(job, FARSIDE_PROFILE=folder).run(setup)
        forbid(report(setup, folder, "--timeline", folder / "trace"), "did not fit")
        events = slices(folder / "trace")
        report(setup, folder, "--timeline", folder / "trace", "--ranks", " 1 - 1 ")
        require({event["pid"] for event in slices(folder / "trace")} == {2}, "--ranks is ignored")
    gets = [event for event in events if event["name"] == "get"]
    expect(result, f"hot gets: {len(gets)},")
    for get in gets:
        peer = get["pid"] % 2
        wanted = {"window": '"hot"', "peer": peer, "path": "messages", "bytes": 128 << 10}
        require(get["args"] == wanted, get)
    require(any(event["name"] == "wait for get" for event in events), "no wait for a get")
    for pid in (1, 2):
        own = [event for event in events if event["pid"] == pid]
        for before, after in zip(own, own[1:]):
            require(before["ts"] + before["dur"] <= after["ts"] + 0.002, (before, after))
    longest = max(events, key=lambda event: float(event["dur"]))
    require((longest["name"], longest["pid"]) == ("barrier", 1), longest)


def bounded_timeline(setup: Setup) -> None:
    job = given(MPI, FARSIDE_TIMELINE=1, FARSIDE_TIMELINE_SIZE="4K", TEST_ENDING=9)
    with scratch() as folder:
        given(replace(job, fails=True, expect="hot gets"), FARSIDE_PROFILE=folder).run(setup)
        require((folder / "rank-0.timeline").stat().st_size == 4096, "it outgrew its bound")
        os.truncate(folder / "rank-1.timeline", 2000)
        result = report(setup, folder, "--timeline", folder / "trace")
        events = slices(folder / "trace")
    expect(result, "earlier events did not fit", "rank-1.timeline: it is cut off")
    starts = [event["ts"] for event in events]
    require(len(events) == 101 and starts == sorted(starts), starts)
    require(events[-1]["name"] == "unfinished barrier", events[-1])


def made_up_job(folder: Path, ranks: int, slow: int = -1, hot: int = 0) -> None:
    """Each rank gets from its neighbours in a grid, and most of all from one hot rank."""
    for rank in range(ranks):
        near = [(rank + step) % ranks for step in (1, -1, ranks // 10, -(ranks // 10))]
        gets = {**dict.fromkeys(near, SECOND), hot: 8 * SECOND}
        barrier = 0 if rank == slow else (30 + rank % 3) * SECOND
        stored.write(folder / f"rank-{rank}.profile", rank, ranks, gets, barrier, stored.Details())


def large_job(setup: Setup) -> None:
    ranks = 10_000 if FULL else 1100
    slow, hot = ranks - 323, ranks // 3
    with scratch() as folder:
        made_up_job(folder, ranks, slow, hot)
        result = report(setup, folder, "--html", folder / "page")
        page, size = Page(folder / "page"), (folder / "page").stat().st_size
    expect(first_screen(result), f"^Rank {slow} is the slowest", f"peers.*\n.* 8.0% +rank {hot}$")
    expect(result, f"^- Rank {hot} is the target", r"(?s)between hosts .*the\s+time\s+is\s+latency")
    require(len(result.output.splitlines()) < 40 and size < 1 << 20, f"{size} bytes\n{result}")
    require(any(title.startswith(f"rank {slow}\n") for title in page.titles), "no slow rank")
    cells = [re.match(r"\S+ to (\d+)-(\d+): (\d+) calls", title) for title in page.titles]
    _, first, last = max((int(cell[3]), int(cell[1]), int(cell[2])) for cell in cells if cell)
    require(first <= hot <= last, f"the hottest cell is {first}-{last}")


def bad_files(setup: Setup) -> None:
    with scratch() as folder:
        made_up_job(folder, 7)
        files = [folder / f"rank-{rank}.profile" for rank in range(7)]

        def patch(rank: int, at: int, value: int) -> None:
            with files[rank].open("r+b") as file:
                file.seek(at)
                file.write(value.to_bytes(4, "little", signed=True))

        os.truncate(files[0], files[0].stat().st_size - 1)
        os.truncate(files[1], 0)
        files[2].write_text("Some other program's profile\n")
        patch(3, stored.VERSION_AT, 3)
        patch(4, 16, 0)  # the job
        patch(5, 60, -1)  # the number of rows for windows
        (folder / "rank-6 copy.profile").write_bytes(files[6].read_bytes())
        os.mkfifo(folder / "pipe\x1b.profile")
        result = report(setup, folder)
    causes = ["it is cut off", "it is cut off", "not written by Farside", "has version 3"]
    causes += ["from an earlier job", "it is damaged", "has the same rank"]
    expect(result, *(f"rank-{rank}.*: .*{cause}" for rank, cause in enumerate(causes)))
    expect(result, r"pipe\?.profile: it was not", "figures of 1 of the 7 ranks", '"grid"')


def random_damage(setup: Setup) -> None:
    draw = random.Random(os.environ.get("TEST_SEED", "1"))
    with scratch() as folder:
        made_up_job(folder, 2)
        whole = (folder / "rank-1.profile").read_bytes()
        # Most of a file is plain counts. These parts say where things are.
        places = [*range(24, stored.HEADER.size), *range(len(whole) - 1500, len(whole))]
        for _ in range(150):
            data = bytearray(whole)
            for at in draw.sample(places, 6):
                data[at] = draw.choice([0, 0x7F, 0x80, 0xFF, draw.randrange(256)])
            (folder / "rank-1.profile").write_bytes(data)
            expect(report(setup, folder, "--html", folder / "page"), "^Advice")


def mistakes(setup: Setup) -> None:
    with scratch() as folder:
        expect(report(setup, folder, status=1), "holds no rank's figures")
        made_up_job(folder, 2)
        cases: list[tuple[list[str | Path], int, str]] = [
            ([], 2, "needs one folder"),
            (["--help"], 0, "^usage: farside report"),
            (["--svg", folder], 2, "has no option --svg"),
            ([folder, "--html"], 2, "needs a value after --html"),
            ([folder, "--ranks", "3-1"], 2, "--ranks cannot be '3-1'"),
            ([folder, "--ranks", "1"], 2, "needs --timeline"),
            ([folder / "%s"], 1, "cannot read the folder .*%s: No such file"),
            ([folder, "--html", "/dev/full"], 1, "cannot write /dev/full: No space"),
            ([folder, "--timeline", folder / "trace"], 1, "FARSIDE_TIMELINE=1"),
        ]
        for arguments, status, message in cases:
            expect(report(setup, *arguments, status=status), message)
    # It must run on a login node or a laptop that has no MPI.
    forbid(execute(["ldd", next(setup.prefix.glob("libexec/**/farside-report"))]), "libmpi")


def tests() -> Iterator[Test]:
    yield Test("report names stay text", names_stay_text)
    for run in (timeline, bounded_timeline, large_job, bad_files, random_damage, mistakes):
        yield Test(f"report {run.__name__.replace('_', ' ')}", run, once_with="openmpi")
