"""The adapter's path, forced on where UCX emulates it."""

import re
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from armci.script import in_any_order, running
from runner import MESSAGES, TWO_HOSTS, Job, Setup, Skip, Test, execute, require

RDMA = "mpi_shim/engine/remote/rdma/transfer.c"
LOG = {"FARSIDE_LOG_LEVEL": "debug", "FARSIDE_LOG_SUBSYSTEMS": "wire"}
# Without this condition, an adapter's transfer can overtake the batches before it.
CHANGEOVER = "    if (!batches_have_ended(peer)) {"


def registrations_are_undone(job: Job, setup: Setup) -> None:
    output = replace(job, env=LOG).run(setup).output
    made, undone = (
        sorted(re.findall(rf"rank (\d+): .* {word} (\d+) bytes", output))
        for word in ("registering", "deregistered")
    )
    require(made and made == undone, f"registered {made}, and deregistered {undone}")


def planted_reordering(setup: Setup) -> None:
    if not setup.has_ucx:
        raise Skip("this build has no UCX")
    text = (setup.source / RDMA).read_text()
    require(text.count(CHANGEOVER) == 1, f"{RDMA} no longer has one `{CHANGEOVER}`")
    with tempfile.TemporaryDirectory() as folder:
        source, program = Path(folder, "rdma.c"), Path(folder, "steps")
        source.write_text(text.replace(CHANGEOVER, "    if (peer->acknowledged.ticket < 0) {"))
        objects = sorted(setup.build.glob("tests/armci/*.o"))
        objects = [path for path in objects if is_a_step(path, setup)]
        libraries = ["tests/armci/.libs/libsupport.a", "tests/harness/.libs/libharness.a"]
        flags = execute(["pkg-config", "--libs", "hwloc"]).output.split()
        command: list[str | Path] = [setup.mpicc, "-D_GNU_SOURCE", source]
        command += [f"-I{setup.source}", f"-I{setup.build}"]
        command += [*objects, *(setup.build / name for name in libraries)]
        execute([*command, setup.prefix / "lib/libarmci.a", *flags, "-lm", "-o", program])
        job = running("", "random_program", 2, TWO_HOSTS.by_rdma())
        job = job.given(TEST_OPERATIONS="1000000")
        job = job.failing("in a get's result|differs from its model")
        replace(job, program=program, forbid="No Errors").run(setup)


def is_a_step(path: Path, setup: Setup) -> bool:
    listing = (setup.source / "tests/armci/Makefile.mk").read_text()
    sources = listing.split("tests_armci_steps_SOURCES")[1].split("tests_armci_steps_LDADD")[0]
    return f"tests/armci/{path.stem}.c" in sources


def tests() -> Iterator[Test]:
    place = MESSAGES.by_rdma()
    for name, job in [
        ("freed blocks", running("", "blocks_in_the_same_place", 2, place)),
        ("every flavour", Job("tests/shim/model", 2, place, shim=True)),
    ]:
        yield Test(f"registrations of {name} are undone", partial(registrations_are_undone, job))
    job = running("untouched windows", "one_thread", 2, place).given(**LOG)
    yield replace(job, forbid="FAILED|registering").test()
    job = running("pieces of a large window", "rows_across_two_pieces", 2, place).given(**LOG)
    pieces = (f"registering {size << 20} bytes" for size in (256, 1))
    yield replace(job, expect=in_any_order(*pieces)).test()
    yield Test("planted reordering between RDMA and batches", planted_reordering)
