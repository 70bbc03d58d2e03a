"""The collected figures: their medians and ratios, as tables and as CSV."""

import csv
import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from .contenders import Contender


@dataclass(frozen=True)
class Figure:
    benchmark: str
    case: str
    bytes: int
    metric: str
    role: str  # result, floor or detail
    unit: str

    def cost(self, value: float) -> float:
        """Lower is better."""
        return 1 / value if self.unit.endswith("/s") else value


Rounds = dict[str, list[float]]  # by contender
Results = dict[Figure, Rounds]


def floor(figure: Figure, rounds: Rounds) -> float:
    """The best that any contender saw, since a library can slow the floor in its own runs."""
    return min((median(values) for values in rounds.values()), key=figure.cost)


def matches(field: Sequence[Contender]) -> list[tuple[str, str]]:
    ours = [contender.name for contender in field if contender.ours]
    peers = [contender.name for contender in field if not contender.ours]
    return list(itertools.product(ours, peers))


def speed_up(figure: Figure, rounds: Rounds, ours: str, peer: str) -> float | None:
    if figure.role != "result" or ours not in rounds or peer not in rounds:
        return None
    return figure.cost(median(rounds[peer])) / figure.cost(median(rounds[ours]))


def number(value: float) -> str:
    return f"{value:.0f}" if abs(value) >= 100 else f"{value:#.3g}"


def print_aligned(rows: Sequence[Sequence[str]], labels: int) -> None:
    widths = [max(map(len, column)) for column in zip(*rows)]
    for row in rows:
        cells = [
            cell.ljust(width) if i < labels else cell.rjust(width)
            for i, (cell, width) in enumerate(zip(row, widths))
        ]
        print("  ".join(cells).rstrip())


def benchmarks_in(results: Results) -> dict[str, Results]:
    groups: dict[str, Results] = {}
    for figure, rounds in results.items():
        groups.setdefault(figure.benchmark, {})[figure] = rounds
    return groups


def table(results: Results, field: Sequence[Contender]) -> Iterator[list[str]]:
    names = [contender.name for contender in field]
    floors = {(f.case, f.metric): floor(f, r) for f, r in results.items() if f.role == "floor"}
    floor_names = list(dict.fromkeys(metric for _, metric in floors))
    versus = [f"{ours} vs {peer}" for ours, peer in matches(field)]
    yield ["case", "metric", "unit", *names, *versus, *floor_names]
    for figure, rounds in results.items():
        if figure.role == "floor":
            continue
        ratios = [speed_up(figure, rounds, *match) for match in matches(field)]
        yield [
            *(figure.case, figure.metric, figure.unit),
            *(number(median(rounds[name])) if name in rounds else "-" for name in names),
            *(f"{number(ratio)}x" if ratio else "-" for ratio in ratios),
            *(number(floors[figure.case, name]) for name in floor_names),
        ]


def print_tables(results: Results, field: Sequence[Contender]) -> None:
    for benchmark, its_results in benchmarks_in(results).items():
        print(f"\n{benchmark}")
        print_aligned(list(table(its_results, field)), labels=3)


def print_losses(results: Results, field: Sequence[Contender]) -> None:
    for ours, peer in matches(field):
        compared, losses = 0, []
        for figure, rounds in results.items():
            ratio = speed_up(figure, rounds, ours, peer)
            compared += ratio is not None
            if ratio is None or ratio >= 1:
                continue
            always = max(map(figure.cost, rounds[peer])) < min(map(figure.cost, rounds[ours]))
            verdict = "in every run" if always else "runs overlap"
            losses.append(
                [figure.benchmark, figure.case, figure.metric, verdict, f"{1 / ratio:.2f}x"]
            )
        print(f"\n{peer} beats {ours} in {len(losses)} of {compared} cases")
        print_aligned(losses, labels=4)


def write_csv(results: Results, path: Path) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(
            "benchmark case bytes metric role unit contender median least most runs".split()
        )
        for f, rounds in results.items():
            for name, values in rounds.items():
                spread = [f"{value:.6g}" for value in (median(values), min(values), max(values))]
                writer.writerow(
                    [
                        f.benchmark,
                        f.case,
                        f.bytes,
                        f.metric,
                        f.role,
                        f.unit,
                        name,
                        *spread,
                        len(values),
                    ]
                )
