"""Fuzzes the wire decoder. TEST_REPEAT multiplies the number of inputs."""

import functools
import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from runner import Result, Setup, Skip, Test, execute, require

INPUTS = 100_000
SERVE = "mpi_shim/engine/remote/serve.c"
# The rest of the engine comes from the build, as it is.
GUIDED = [
    *(f"mpi_shim/engine/memory/{name}.c" for name in "cma direct region_table regions".split()),
    *(f"mpi_shim/engine/remote/{name}.c" for name in "exposure fetch lock_queue reply".split()),
    *(f"mpi_shim/engine/remote/{name}.c" for name in "credit gates posts serve_cache".split()),
    *(f"mpi_shim/engine/remote/rdma/{name}.c" for name in ("keys", "registry")),
    "strided/cursor.c",
    "strided/layout.c",
]
WATCHED = [f"tests/fuzz/{name}.c" for name in ("mock_wire", "seeds", "stage", "wire")]
WATCHED += ["strided/kernel_set.c"]
PLANTED = {
    "the end of a window": ("layout->high <= window->own.size", "true"),
    "the start of a window": (" || layout->low < 0", ""),
}


def clang(setup: Setup, *arguments: str | Path) -> None:
    flags = ["-std=gnu11", "-D_GNU_SOURCE", f"-I{setup.source}", f"-I{setup.build}"]
    flags += ["-gline-tables-only", "-fPIE"]
    flags += ["-fsanitize=address,undefined", "-fno-sanitize-recover=all"]
    env = {"MPICH_CC": "clang", "OMPI_CC": "clang"}
    execute([setup.mpicc, *flags, *arguments], env, 300 * setup.slowdown, setup.build / "fuzz")


@functools.cache
def objects(setup: Setup) -> list[str]:
    """All but that of SERVE."""
    if not shutil.which("clang"):
        raise Skip("fuzzing needs clang")
    (setup.build / "fuzz").mkdir(exist_ok=True)
    guided = [setup.source / name for name in GUIDED]
    watched = [setup.source / name for name in WATCHED]
    clang(setup, "-O1", "-fsanitize=fuzzer-no-link", "-c", *guided)
    clang(setup, "-O0", "-c", *watched)
    return [f"{source.stem}.o" for source in guided + watched]


def fuzz(setup: Setup, program: str, serve: Path, inputs: int) -> Result:
    core = setup.build / "mpi_shim/.libs/libcore.a"
    parts = [*objects(setup), str(core), *execute(["pkg-config", "--libs", "hwloc"]).output.split()]
    clang(setup, "-O1", "-fsanitize=fuzzer", "-pie", "-o", program, serve, *parts)
    folder = setup.build / "fuzz"
    options = [f"-runs={inputs}", f"-seed={os.environ.get('TEST_SEED', '1')}", "-max_len=1024"]
    options += ["-reload=0", f"-artifact_prefix={folder}/{program}-"]
    with tempfile.TemporaryDirectory() as corpus:
        seconds = (60 + inputs / 1000) * setup.slowdown
        command = [folder / program, *options, corpus]
        return execute([*map(str, command)], {"TEST_SEEDS_TO": corpus}, seconds, check=False)


def the_decoder_stays_inside(setup: Setup) -> None:
    inputs = INPUTS * int(os.environ.get("TEST_REPEAT", "1"))
    result = fuzz(setup, "wire", setup.source / SERVE, inputs)
    require(result.status == 0 and f"Done {inputs} runs" in result.output, result)


def a_removed_check_is_caught(check: str, replacement: str, setup: Setup) -> None:
    text = (setup.source / SERVE).read_text()
    require(text.count(check) == 1, f"{SERVE} no longer has one `{check}`")
    with tempfile.TemporaryDirectory() as folder:
        serve = Path(folder, "serve.c")
        serve.write_text(text.replace(check, replacement))
        result = fuzz(setup, "planted", serve, 10 * INPUTS)
    found = re.search(r"AddressSanitizer: (use-after-poison|SEGV)|runtime error", result.output)
    require(found and "INITED" in result.output, result)


def tests() -> Iterator[Test]:
    yield Test("wire decoder", the_decoder_stays_inside, once_with="mpich")
    for name, edit in PLANTED.items():
        run = functools.partial(a_removed_check_is_caught, *edit)
        yield Test(f"planted: no check of {name}", run, once_with="mpich")
