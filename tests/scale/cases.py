"""TEST_FULL=1 adds a million simulated ranks, and 128 real ones."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from runner import MESSAGES, MIXED, NATIVE, SHARED, TWO_HOSTS, Job, Setup, Skip, Test
from runner import FULL, execute, require, shared_out

ALLOCATIONS = "tests/scale/allocations"
MIB = 1 << 20
INBOX, LEAST_BATCH, IDLE_PEERS = 64 * MIB, 512, 4096
# The largest message of each wire, and the largest that needs no handshake.
WIRE_SIZES = {"UCX": (128 << 10, 128 << 10), "MPI": (520 << 10, (64 << 10) - 256)}


def figures(output: str) -> dict[str, float]:
    return {name: float(value) for name, value in re.findall(r"(?m)^(.+): (-?[\d.]+)$", output)}


def simulate(setup: Setup, program: str, *arguments: object) -> dict[str, float]:
    command = [str(setup.build / "tests/scale" / program), *map(str, arguments)]
    result = execute(command, seconds=(600 if FULL else 60) * setup.slowdown)
    require("No Errors" in result.output, result)
    return figures(result.output)


def at_most(found: dict[str, float], name: str, limit: float) -> None:
    require(found[name] <= limit, f"{name}: {found[name]}, and the limit is {limit}")


def arrays(ranks: int, count: int, kind: str, each: int, member: float, setup: Setup) -> None:
    """An array may cost a rank `each` bytes, and a node `member` bytes for each member."""
    found = simulate(setup, "arrays", ranks, count, *kind.split())
    if found["bytes for the job"] == 0:
        raise Skip("a sanitizer has replaced the heap that this measures")
    at_most(found, "bytes for the arrays", each * count)
    at_most(found, "bytes on a node for each member", member)


def incast(ranks: int, each: int, wire: str, setup: Setup) -> None:
    found = simulate(setup, "incast", ranks, each, *WIRE_SIZES[wire])
    share = max(INBOX // ranks, LEAST_BATCH)
    require(each > 2 * share, "the origins send too little to reach the limit")
    at_most(found, "most bytes held", share * ranks + INBOX / 4)
    require(found["most bytes held"] > share * ranks / 2, f"the origins did not all send: {found}")
    at_most(found, "most peers with state", IDLE_PEERS * 1.1)
    require(found["largest batch"] > share, f"no origin had a loan: {found}")


def simulations() -> Iterator[Test]:
    cases: list[tuple[int, int, str, int, float]]
    cases = [(1000, 1000, "blocks", 1024, 1), (100_000, 1000, "blocks", 1024, 1)]
    cases += [(100_000, 100, "equal", 1024, 0), (100_000, 50, "irregular", 4096, 3.1)]
    # Here the budget of the directory's records runs out.
    cases += [(1000, 400, "irregular scattered", 48 << 10, 16)]
    cases += [(1_000_000, 1000, "blocks", 1024, 1)] if FULL else []
    for ranks, count, kind, each, member in cases:
        run = partial(arrays, ranks, count, kind, each, member)
        yield Test(f"{count} {kind} arrays on {ranks} ranks", run, once_with="mpich")
    loads = [(1000, 512 << 10), (100_000, 4096), *([(1_000_000, 2048)] if FULL else [])]
    for ranks, each in loads:
        for wire in WIRE_SIZES:
            run = partial(incast, ranks, each, wire)
            yield Test(f"{ranks} origins at once with {wire}'s sizes", run, once_with="openmpi")


def exchanges(setup: Setup) -> None:
    log = {"FARSIDE_LOG_LEVEL": "debug", "FARSIDE_LOG_SUBSYSTEMS": "window"}
    output = Job(ALLOCATIONS, 20, SHARED, ["one_of_each_kind"], log).run(setup).output
    found = re.findall(r"rank 0: .*window (\d) (reduces|gathers \d+)", output)
    steps = {number: [step for n, step in found if n == number] for number in "123"}
    expected = {
        "1": ["reduces"],
        "2": ["reduces", "reduces", "gathers 2"],
        # The last tells node-mates where their common table is.
        "3": ["reduces", "reduces", "gathers 3", "gathers 8"],
    }
    require(steps == expected, f"equal, block and irregular sizes took {steps}")


def cost_of_a_member(setup: Setup) -> None:
    few, many = (
        figures(Job(ALLOCATIONS, ranks, SHARED, ["cost_of_an_array"]).run(setup).output)
        for ranks in (8, 32)
    )
    name = "bytes for an array"
    if few[name] < 100:
        raise Skip("a sanitizer has replaced the heap that this measures")
    at_most(many, name, few[name] + 12 * (32 - 8))


def real_ranks() -> Iterator[Job]:
    job = Job(ALLOCATIONS, 6, args=["histories_differ"])
    cut_short = replace(SHARED, name="small-arenas", env={**SHARED.env, "FARSIDE_ARENA_SIZE": "1"})
    for place, ranks in [(SHARED, 6), (MIXED, 7), (MIXED.on_mpi(), 6), (TWO_HOSTS, 6), (NATIVE, 4)]:
        yield replace(job, place=place.as_large(), ranks=ranks)
    yield replace(job, place=cut_short.as_large(), env={"TEST_PART_BYTES": "400000"})
    yield replace(job, place=MESSAGES, ranks=18, env={"TEST_STEPS": "8"})
    if FULL:
        nodes = {"FARSIDE_RANKS_PER_NODE": "8"}
        yield replace(job, place=MESSAGES, ranks=128, env=nodes, seconds=900)


def tests() -> Iterator[Test]:
    yield from simulations()
    yield Test("what creating a window exchanges", exchanges, once_with="mpich")
    yield Test("what one more member costs", cost_of_a_member, once_with="openmpi")
    yield from shared_out(real_ranks())
