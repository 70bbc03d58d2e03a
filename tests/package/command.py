"""The dispatcher, `farside run` and `farside info`."""

import re
import shutil
from collections.abc import Iterator
from pathlib import Path

from runner import MIXED, NATIVE, TWO_HOSTS, Job, Place, Setup, Test, execute, require

from .support import in_scratch

TINY_BENCH = "bench strided-put --shapes 3x5 --array 4x7 --samples 1 --iterations 2".split()


def help_and_version(setup: Setup, scratch: Path) -> None:
    module = (setup.prefix / "lib/pkgconfig/farside-armci.pc").read_text()
    version = execute([setup.farside, "--version"]).output.removeprefix("farside ")
    require(f"\nVersion: {version}" in module, f"{version} is not pkg-config's version")
    require("libmpi" not in execute(["ldd", setup.farside]).output, "the command links MPI")

    overview = execute([setup.farside, "--help"]).output
    page = setup.prefix / "share/man/man1/farside.1"
    manual = execute(["man", "--warnings", "--local-file", page], {"LC_ALL": "C"}).output
    require(manual.startswith("FARSIDE(1)") and "troff:" not in manual, manual)
    for name in ("run", "bench", "info", "check"):
        require(f"\n  {name} " in overview and f"farside {name}" in manual, f"{name} is missing")
        result = execute([setup.farside, name, "--help"])
        require(re.search(f"(?i)usage:.*farside {name}", result.output), result)


def mistakes_are_explained(setup: Setup, scratch: Path) -> None:
    mistakes: list[tuple[list[str], int, str]] = [
        ([], 2, "usage:"),
        (["%s%n"], 2, "no command is called '%s%n'; the choices are run, bench, info, check"),
        (["run"], 2, "run needs a program"),
        (["run", "-n", "2", "true"], 2, "run has no option -n"),
        (["run", "./absent"], 127, "cannot run ./absent: No such file"),
        (["run", str(scratch)], 126, f"cannot run {scratch}: Permission denied"),
        (["info", "a", "b"], 2, "usage:"),
        (["info", "absent"], 127, "there is no program called absent"),
        (["info", "./"], 126, "./ is not a file"),
        (["--mpi"], 2, "usage:"),
        (["--mpi", "lam", "check"], 2, "'lam' is neither a shared MPI library nor an installed"),
        (["--mpi=mpich", "run", "true"], 2, "--mpi does not apply to a program"),
        (["check", "both"], 2, "'both' is not engine, native"),
        (["check", "--timeout"], 2, "'' is not a timeout"),
        (["check", "--timeout=5s"], 2, "'5s' is not a timeout"),
    ]
    for words, status, message in mistakes:
        result = execute([setup.farside, *words], cwd=scratch, check=False)
        require(result.status == status and message in result.output, result)


def run_adds_the_shim_and_nothing_else(setup: Setup, scratch: Path) -> None:
    shim = (setup.prefix / "lib/libfarside_preload.so").resolve()
    (scratch / "link").symlink_to(setup.farside)
    script = 'printf "[%s]" "$LD_PRELOAD" "$@"; exit 7'
    words = [str(scratch / "link"), "run", "--", "sh", "-c", script, "sh", "a b", "", "--help"]
    for before, after in [("", f"{shim}"), ("libm.so.6", f"{shim}:libm.so.6")]:
        result = execute(words, {"LD_PRELOAD": before}, check=False)
        require((result.status, result.output) == (7, f"[{after}][a b][][--help]"), result)


def moved_installation(setup: Setup, scratch: Path) -> None:
    home = scratch / "a b"
    shutil.copytree(setup.prefix, home, symlinks=True)
    words = "bench mpi-lock --sizes 8 --samples 1 --iterations 2".split()  # it loads both libraries
    job = Job(home / "bin/farside", 2, args=words, env={"LD_DEBUG": "files"}, expect="malloc/acc")
    loaded = set(re.findall(r"calling init: (.*lib(?:armci|farside).*)", job.run(setup).output))
    folders = [path.parent for path in {Path(path).resolve() for path in loaded}]
    require(folders == [home / "lib"] * 3, f"it loaded {loaded}")

    home = home.rename(scratch / "a:b")
    result = execute([home / "bin/farside", "run", "true"], check=False)
    require(result.status == 1 and f"cannot preload {home}/lib" in result.output, result)
    shutil.rmtree(home / "lib")
    result = execute([home / "bin/farside", "run", "true"], check=False)
    require(result.status == 1 and "libfarside_preload.so: No such file" in result.output, result)


def info(setup: Setup, ranks: int, place: Place, lines: list[str], **env: str) -> None:
    result = Job(setup.farside, ranks, place, ["info"], env, expect="").run(setup)
    for line in lines:
        require(re.search(f"(?m)^ *{line}", result.output), f"no line is /{line}/\n{result}")


def info_on_one_host(setup: Setup) -> None:
    table = (setup.source / "mpi_shim/runtime/settings.def").read_text()
    settings = re.findall(r'(?m)^SETTING\(\w+, "(\w+)"', table)
    require("FARSIDE_BACKEND" in settings, "the table of settings has changed its form")
    library = "MPICH" if setup.mpi == "mpich" else "Open MPI"
    lines = [
        rf"MPI library: {library}.* v?\d+\.\d",
        r"back end: engine \(.+\)",
        r"huge pages: (on|off) \(.+\)",
        "kernels: portable",
        "Farside " + ("always flushes fully" if setup.mpi == "mpich" else "allocates such windows"),
    ]
    lines += [r"progress: \w+ \(.+\)", r"FARSIDE_CREDITS +7 ", *settings]
    info(setup, 2, Place("auto"), lines, FARSIDE_CREDITS="7", FARSIDE_KERNELS=" Portable")
    info(setup, 2, NATIVE, [r"back end: native \(FARSIDE_BACKEND", "MPI_THREAD_MULTIPLE: no"])


def info_shows_adapters(setup: Setup) -> None:
    described = str(setup.source / "tests/package/adapter.xml")
    lines = [r"\S+ +0 +2 +\d+ +mlx5_0$", r"\S+ +2 +1 +\d+ +mlx5_0$"]
    words = [f"HWLOC_XMLFILE={described}", setup.farside, "info"]
    result = Job("/usr/bin/env", 3, MIXED, words, expect="").run(setup)
    require(all(re.search(f"(?m)^  {line}", result.output) for line in lines), result)


def info_on_two_hosts(setup: Setup) -> None:
    info(setup, 4, TWO_HOSTS, [r"hosta +0 +2 +\d+ +none", r"hostb +2 +2 +\d+ +none"])


def info_explains_mistyped_settings(setup: Setup) -> None:
    warning = r"farside: .*unknown setting FARSIDE_BAKEND.* FARSIDE_BACKEND"
    info(setup, 1, Place("auto"), [warning], FARSIDE_BAKEND="native")
    place, expect = Place("bad", {"FARSIDE_BACKEND": "fast"}), r"fast.*auto\|engine\|native"
    Job(setup.farside, 1, place, ["info"], expect=expect, fails=True).run(setup)


def tests() -> Iterator[Test]:
    yield in_scratch(help_and_version, once_with="mpich")
    yield in_scratch(mistakes_are_explained, once_with="mpich")
    yield in_scratch(run_adds_the_shim_and_nothing_else, once_with="mpich")
    yield in_scratch(moved_installation, once_with="mpich")
    for check in (
        info_on_one_host,
        info_shows_adapters,
        info_on_two_hosts,
        info_explains_mistyped_settings,
    ):
        yield Test(check.__name__.replace("_", " "), check)
