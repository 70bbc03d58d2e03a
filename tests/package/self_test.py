"""`farside check`, over sound libraries and over one that is made to fail."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from runner import MESSAGES, MIXED, SHARED, TWO_HOSTS, Job, Place, Setup, Test, require

ENGINE_RIGHT = r"(?s)\A(?=.*^engine: right$).*"
# Each fault, with what must be said of it.
NATIVE_FAULTS = {
    "lost-put": r"^  2-D put: rank 0: with rank 1, element 0 is 1000001, not 2000001$"
    r".*^native: FAILED$",
    "lost-update": r"^  fetch-and-add from every rank: rank 0: the total is 32, not 64$"
    r".*^native: FAILED$",
    "no-window": r"^  creating a window: rank 0: .*^native: FAILED$",
    "error": r"^native: FAILED: put of a word: rank 1 got an MPI error: \w",
    "crash": r"^native: FAILED: put of a word: rank 1 crashed with SIGSEGV$",
    "assertion": r"^native: FAILED: put of a word: rank 1 crashed with SIGABRT$",
    "exit": r"^native: FAILED: put of a word: rank 1 was made to exit$",
}


@dataclass(frozen=True)
class Sabotaged(Job):
    def preloads(self, setup: Setup) -> list[str]:
        usual = [word.removeprefix("LD_PRELOAD=") for word in super().preloads(setup)[1:]]
        paths = [f"{setup.build}/tests/package/.libs/saboteur.so", *usual]
        return ["env", f"LD_PRELOAD={':'.join(paths)}"]


def summary(*lines: str) -> str:
    """The block that ends the output has lines that begin like these, in this order."""
    figures = [rf"  {row}(?: +\d+\.\d+){{3}}$" for row in ("8 B, in us", "1 MiB, in MB/s")]
    wanted = ["-+ summary", "MPI library: ", *lines, *figures, "verdict: engine is right"]
    return "".join(f".*^{line}" for line in wanted) + r"\n-+ end of the summary -+\n\Z"


def sound(ranks: int, place: Place, words: list[str], expect: str, setup: Setup) -> None:
    Job(setup.farside, ranks, place, ["check", *words], expect=expect).run(setup)


def sabotaged(fault: str, place: Place, words: list[str], expect: str, setup: Setup) -> int:
    env = {"TEST_FAULT": fault}
    job = Sabotaged(setup.farside, 2, place, ["check", *words], env, expect=expect, fails=True)
    return job.run(setup).status


def native_fault(fault: str, setup: Setup) -> None:
    status = sabotaged(fault, SHARED, [], ENGINE_RIGHT + NATIVE_FAULTS[fault], setup)
    # When a rank ends the job early, the launcher may report how it ended the others.
    require(status == 3 or not NATIVE_FAULTS[fault].endswith("FAILED$"), f"status {status}")


def native_hang(setup: Setup) -> None:
    expect = r"^native: FAILED: put of a word: rank \d is still waiting at the time limit$"
    sabotaged("hang", SHARED, ["native", f"--timeout={3 * setup.slowdown:.0f}"], expect, setup)


def engine_fault(setup: Setup) -> None:
    expect = r"(?s)^  large put: rank 0: .*^engine: FAILED$.*^native: right$"
    status = sabotaged("bad-message", MESSAGES.on_mpi(), [], expect, setup)
    require(status == 1, f"status {status}")


def refuses_the_shim(setup: Setup) -> None:
    expect = "take it out of LD_PRELOAD"
    Job(setup.farside, 1, args=["check"], shim=True, expect=expect, fails=True).run(setup)


def tests() -> Iterator[Test]:
    both = ENGINE_RIGHT + r"^native: right$.*^plain MPI: "
    no_thread = Place("no-thread", {**MESSAGES.env, "FARSIDE_PROGRESS": "none"})
    woken, carried = "  the thread wakes while its rank is busy: yes", "  1 MiB went by RDMA: put"
    unwoken = summary("  the thread wakes while its rank is busy: there is no thread")
    network = ["job: 2 ranks on 2 nodes of 2 hosts", "wire: ucx over tcp", "wire's library: UCX 1"]
    over_ucx = summary(*network, "RDMA adapters of rank 1: ", woken, f"{carried} no, get no")
    emulated = summary("RDMA: emulated", f"{carried} yes, get yes")
    for ranks, place, words, expect in [
        (1, SHARED, [], both),
        (3, MIXED, [], both),
        (2, no_thread, [" Engine"], r"(?s)\A(?!.*native).*^engine: right$" + unwoken),
        (2, TWO_HOSTS.on_ucx(), ["engine"], ENGINE_RIGHT + over_ucx),
        (2, TWO_HOSTS.on_mpi(), ["engine"], ENGINE_RIGHT + summary("wire: mpi ", woken)),
        (2, MESSAGES.by_rdma(), ["engine"], r"(?s)\d+ of the transfers went by RDMA" + emulated),
    ]:
        yield Test(f"check {place.name} x{ranks}", partial(sound, ranks, place, words, expect))
    for fault in NATIVE_FAULTS:
        yield Test(f"check survives {fault}", partial(native_fault, fault))
    yield Test("check survives hang", native_hang)
    yield Test("check notices a fault under the engine", engine_fault)
    yield Test("check refuses the shim", refuses_the_shim)
