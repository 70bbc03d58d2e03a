"""Draws a panel for each benchmark with gnuplot: the contenders, and the floors dashed."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import median

from .contenders import Contender
from .figures import Results, benchmarks_in, floor
from .tools import output_of

# A panel shows one metric: the first of these that the benchmark has, or else its first.
PREFERRED = ["remote", "read", "all-ranks", "fence-hop", "both"]
COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"]
FLOOR_STYLES = {"memcpy": "dt 2 lw 1.5 lc rgb '#000000'", "message": "dt 3 lw 2 lc rgb '#777777'"}
TERMINALS = {"svg": "svg background 'white'", "png": "pngcairo"}
PANELS_ACROSS = 3
PANEL_WIDTH, PANEL_HEIGHT, HEADING_HEIGHT, LEGEND_DEPTH = 480, 340, 60, 34  # pixels

SETUP = """
set logscale y
set format y '%g'
set grid ytics lt 1 lc rgb '#dddddd'
set border 3
set tics nomirror
set xtics rotate by 40 right
"""


def quoted(text: str) -> str:
    """Between single quotes gnuplot substitutes nothing, and runs no command in backquotes."""
    return "'" + " ".join(text.split()).replace("'", "''") + "'"


def styles(field: Sequence[Contender]) -> dict[str, str]:
    """The native back end comes last, so that adding it leaves the others' colours alone."""
    names = sorted((contender.name for contender in field), key=lambda name: name == "native")
    return {
        name: f"lw 2 pt {5 + 2 * (i % 5)} lc rgb '{COLOURS[i % len(COLOURS)]}'"
        for i, name in enumerate(names)
    }


def curves(
    results: Results, metric: str, field: Sequence[Contender]
) -> Iterator[tuple[str, dict[str, float]]]:
    """Each curve's gnuplot style, and its value for each case. Lines join sizes, not names."""
    shown = {f.case: rounds for f, rounds in results.items() if f.metric == metric}
    kind = "linespoints" if all(case[0].isdigit() for case in shown) else "points"
    for name, style in styles(field).items():
        values = {case: median(rounds[name]) for case, rounds in shown.items() if name in rounds}
        yield f"{kind} {style}", values
    for name, style in FLOOR_STYLES.items():
        values = {f.case: floor(f, rounds) for f, rounds in results.items() if f.metric == name}
        yield f"lines {style}", values


def legend(field: Sequence[Contender]) -> list[str]:
    entries = [(f"linespoints {style}", name) for name, style in styles(field).items()]
    entries += [(f"lines {style}", name) for name, style in FLOOR_STYLES.items()]
    return [f"keyentry with {style} title {quoted(name)}" for style, name in entries]


def panel(
    benchmark: str, results: Results, field: Sequence[Contender], first: bool
) -> Iterator[str]:
    units = {f.metric: f.unit for f in results if f.role == "result"}
    metric = next(name for name in [*PREFERRED, *units] if name in units)
    cases = list(dict.fromkeys(figure.case for figure in results))
    drawn = [(style, values) for style, values in curves(results, metric, field) if values]
    everything = [value for _, values in drawn for value in values.values()]
    better = "higher" if units[metric].endswith("/s") else "lower"
    yield f"set title {quoted(f'{benchmark}: {metric}')} font ',13'"
    yield f"set ylabel {quoted(f'{units[metric]} ({better} is better)')}"
    yield f"set xtics ({', '.join(f'{quoted(case)} {x}' for x, case in enumerate(cases))})"
    yield f"set xrange [-0.4:{len(cases) - 0.6}]"
    low, high = math.log10(min(everything)), math.log10(max(everything))
    yield f"set yrange [1e{math.floor(low)}:1e{math.floor(high) + 1}]"
    plots = [f"'-' with {style} notitle" for style, _ in drawn]
    yield "plot " + ", ".join(plots + (legend(field) if first else []))
    for _, values in drawn:
        yield from (f"{x} {values[case]}" for x, case in enumerate(cases) if case in values)
        yield "e"


def draw(results: Results, field: Sequence[Contender], title: str, stem: Path) -> None:
    """Draws nothing if no benchmark that ran ranks the libraries."""
    ranking = {
        benchmark: its_results
        for benchmark, its_results in benchmarks_in(results).items()
        if any(figure.role == "result" for figure in its_results)
    }
    if not ranking:
        return
    across = min(len(ranking), PANELS_ACROSS)
    down = math.ceil(len(ranking) / across)
    width, height = max(across, 2) * PANEL_WIDTH, down * PANEL_HEIGHT + HEADING_HEIGHT
    lines = [
        SETUP,
        f"set key at screen 0.5, {1 - LEGEND_DEPTH / height} center top vertical maxrows 1",
        f"set multiplot layout {down},{across} title {quoted(title)}.\"\\n\" font ',14'",
    ]
    for number, (benchmark, its_results) in enumerate(ranking.items()):
        lines += panel(benchmark, its_results, field, first=number == 0)
    for suffix, terminal in TERMINALS.items():
        opening = f"set terminal {terminal} size {width},{height} noenhanced font 'sans,10'"
        script = "\n".join([opening, *lines, "unset multiplot\n"])
        Path(f"{stem}.{suffix}").write_bytes(output_of(["gnuplot"], "gnuplot-nox", script))
