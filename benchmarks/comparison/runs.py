"""Runs each benchmark for each contender in turn, so that all meet the same noise."""

import csv
import os
import shlex
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from .contenders import Contender, program
from .figures import Figure, Results
from .suite import GLOBAL_ARRAYS

TIMED_OUT = 124  # timeout(1)
SHOWN_LINES = 12
AS_ROOT = {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}


@dataclass(frozen=True)
class Plan:
    mpi: str
    launcher: Sequence[str]
    rounds: int
    seconds: int
    work: Path


@dataclass(frozen=True)
class Failure:
    contender: Contender
    reason: str


def record(results: Results, contender: Contender, benchmark: str, output: str) -> bool:
    """Returns whether there were any figures. Libraries print lines of their own among them."""
    lines = [
        line for line in output.splitlines() if line.startswith(("benchmark,", f"{benchmark},"))
    ]
    rows = list(csv.DictReader(lines))
    for row in rows:
        figure = Figure(
            benchmark, row["case"], int(row["bytes"]), row["metric"], row["role"], row["unit"]
        )
        results.setdefault(figure, {}).setdefault(contender.name, []).append(float(row["median"]))
    return bool(rows)


def run_once(plan: Plan, contender: Contender, command: Sequence[str], results: Results) -> str:
    """Returns what went wrong, if anything. Rows from before a failure were verified, and count."""
    path = program(plan.mpi, contender.library, command[0] == GLOBAL_ARRAYS, plan.work)
    limit = ["timeout", "--kill-after=5", str(plan.seconds)]
    done = subprocess.run(
        [*limit, *plan.launcher, *contender.wrapper, str(path), *command, "--format", "csv"],
        env={**os.environ, **AS_ROOT, **contender.env},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        check=False,
    )
    if record(results, contender, command[0], done.stdout) and done.returncode == 0:
        return ""
    endings = {0: "no figures", TIMED_OUT: f"no end within {plan.seconds} s"}
    ending = endings.get(done.returncode, f"exit status {done.returncode}")
    said = done.stderr.strip().splitlines()[:SHOWN_LINES]
    return "\n    ".join([f"`{shlex.join(command)}`: {ending}", *said])


def alternate(
    plan: Plan, field: Sequence[Contender], commands: Sequence[Sequence[str]]
) -> tuple[Results, list[Failure]]:
    results: Results = {}
    failures = []
    for number, command in enumerate(commands, 1):
        print(f"{number} of {len(commands)}: {shlex.join(command)}", file=sys.stderr, flush=True)
        remaining = list(field)
        for _ in range(plan.rounds):
            for contender in list(remaining):
                if reason := run_once(plan, contender, command, results):
                    failures.append(Failure(contender, reason))
                    remaining.remove(contender)
            remaining.reverse()  # so that nobody always goes first
    return results, failures
