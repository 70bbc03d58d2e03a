"""Checks the models exhaustively, and that each check finds a fault planted for it."""

import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from runner import Setup, Skip, Test, execute, require

# Without STARVATION, Spin looks for deadlock and failed assertions. With it, for an endless wait
# under weak fairness.
SOUND = [
    "locks LOCAL=2 REMOTE=1 IMPATIENT",
    "locks LOCAL=1 REMOTE=2 IMPATIENT",
    "locks LOCAL=2 REMOTE=1 STARVATION WATCHED=2",
    "order THREADS=1",
    "order THREADS=2",
    "flush SHARE=5 BUFFERS=1",
    "flush SHARE=1 LOAN=4 BUFFERS=1 ADAPTER STARVATION",
    "lines",
    "epochs RANKS=3 ROUNDS=2 MATES",
    "epochs RANKS=4 ROUNDS=1",
    "epochs RANKS=3 ROUNDS=2 THREADS",
]
# Checked too when TEST_REPEAT asks for a longer run.
LARGER = [
    "locks LOCAL=2 REMOTE=1 STARVATION WATCHED=0",
    "locks LOCAL=1 REMOTE=2 STARVATION WATCHED=1",
    "flush SHARE=5 BUFFERS=2",
    "flush SHARE=7 BUFFERS=1",
    "flush SHARE=4 LOAN=5 BUFFERS=1 ADAPTER",
    "flush SHARE=5 BUFFERS=1 STARVATION",
    "epochs RANKS=3 ROUNDS=2",
    "epochs RANKS=4 ROUNDS=1 MATES",
]
DEADLOCK, BROKEN_RULE, STARVATION = "invalid end state", "assertion violated", "acceptance cycle"
PLANTED = {
    "locks LOCAL=1 REMOTE=1 FAULT_WRITER_IGNORES_JOINERS": BROKEN_RULE,
    "locks LOCAL=1 REMOTE=1 FAULT_GUARD_IGNORED": BROKEN_RULE,
    "locks LOCAL=1 REMOTE=1 FAULT_GRANTS_ONLY_ON_ARRIVAL": DEADLOCK,
    "locks LOCAL=2 REMOTE=1 STARVATION WATCHED=2 FAULT_READERS_PASS_WRITERS": STARVATION,
    "locks LOCAL=2 REMOTE=1 STARVATION WATCHED=2 FAULT_PATIENCE_IS_FIXED": STARVATION,
    "order THREADS=1 FAULT_ORDER_WITHIN_A_WINDOW": DEADLOCK,
    "order THREADS=1 FAULT_LOCK_ALL_JUMPS_AHEAD": DEADLOCK,
    "order THREADS=1 FAULT_LAZY_LOCKS_FORGOTTEN": DEADLOCK,
    "order THREADS=2 FAULT_THREADS_STASH": DEADLOCK,
    "order THREADS=2 FAULT_FLUSH_ALL_OPENS_EVERY_LOCK": DEADLOCK,
    "flush SHARE=3 BUFFERS=1 FAULT_BULK_ACKNOWLEDGED_EARLY": BROKEN_RULE,
    "flush SHARE=3 BUFFERS=1 FAULT_NEVER_ASKS_FOR_CREDIT": DEADLOCK,
    "flush SHARE=5 BUFFERS=1 FAULT_PURSUES_ONCE": DEADLOCK,
    "flush SHARE=1 LOAN=4 BUFFERS=1 FAULT_TAKES_AN_ENDED_LOAN": BROKEN_RULE,
    "flush SHARE=1 BUFFERS=1 ADAPTER FAULT_ADAPTER_OVERTAKES": BROKEN_RULE,
    "flush SHARE=1 BUFFERS=1 STARVATION FAULT_WAITS_FOR_LATER_TRANSFERS": STARVATION,
    "lines FAULT_STAMPED_ON_ARRIVAL": BROKEN_RULE,
    "lines FAULT_NO_SECOND_LOOK": BROKEN_RULE,
    "lines FAULT_SYNCHRONISATION_IGNORED": BROKEN_RULE,
    "epochs RANKS=3 ROUNDS=1 MATES FAULT_MATES_ARE_NOT_AWAITED": BROKEN_RULE,
    "epochs RANKS=3 ROUNDS=1 FAULT_POST_HAS_NO_GATE": BROKEN_RULE,
    "epochs RANKS=3 ROUNDS=1 THREADS FAULT_THREADS_DO_NOT_ASK": BROKEN_RULE,
    "epochs RANKS=4 ROUNDS=1 FAULT_NEVER_FLUSHES": BROKEN_RULE,
    "epochs RANKS=3 ROUNDS=2 FAULT_ONLY_OPENING_FENCES_GATE": BROKEN_RULE,
}


def check(configuration: str, finding: str, setup: Setup) -> None:
    if not shutil.which("spin"):
        raise Skip("model checking needs spin")
    name, *macros = configuration.split()
    liveness = "STARVATION" in macros
    with tempfile.TemporaryDirectory() as folder:
        run = partial(execute, seconds=300 * setup.slowdown, cwd=Path(folder))
        # Spin passes the model's path through a shell.
        shutil.copy(setup.source / f"tests/spin/{name}.pml", folder)
        run(["spin", *(f"-D{macro}" for macro in macros), "-a", f"{name}.pml"])
        # A short search does not repay much optimising.
        level = "-O0" if finding else "-Og" if name == "flush" else "-O1"
        flags = [level, "-DNFAIR=3" if liveness else "-DSAFETY"]
        run(["cc", "-w", *flags, "-o", "pan", "pan.c"])
        result = run(["./pan", "-n", "-m1000000", "-w22", *(["-a", "-f"] if liveness else [])])
    if finding:
        require(re.search(f"^pan:1: {finding}", result.output, re.MULTILINE), result)
    else:
        cut_short = re.search("too small|not completed", result.output)
        require("errors: 0" in result.output and not cut_short, result)


def tests() -> Iterator[Test]:
    larger = LARGER if int(os.environ.get("TEST_REPEAT", "1")) > 1 else []
    for configuration, finding in (dict.fromkeys(SOUND + larger, "") | PLANTED).items():
        yield Test(configuration, partial(check, configuration, finding), once_with="mpich")
