"""Which benchmarks a comparison runs."""

from collections.abc import Sequence

from .tools import Problem

GLOBAL_ARRAYS = "ga"

SHAPES = "--shapes 1x1,4x4,16x16,64x64,256x256,1024x1024,1024x1,1024x16 --samples 5"

# Sized so that the peers finish too: ARMCI-MPI takes a window, and with it one of MPICH's 2046
# context ids, for each allocation.
QUICK = [
    f"strided-put {SHAPES}",
    f"strided-get {SHAPES}",
    f"strided-acc {SHAPES}",
    "strided-put-3d --shapes 2x2x2,8x8x8,32x32x32,64x64x1 --samples 5",
    "target-reads --shapes 1x1,16x16,64x64,256x256 --samples 5",
    "latency --sizes 8,512,32K,1M --samples 5",
    "vector --segments 1000 --samples 5",
    "message-rate --sizes 8,512 --samples 5",
    "contention --samples 5",
    "busy-target --milliseconds 20 --samples 3",
    "at-work --milliseconds 40 --samples 5",
    "allocation --sizes 64,4K,1M --samples 5",
    "live-allocations --live 1,30,300 --samples 5",
    "mpi-lock --sizes 8,64K --samples 5",
    "mpi-halo --samples 5",
    "thread-level --samples 5",
    f"{GLOBAL_ARRAYS} --samples 3",
]


def select(typed: Sequence[Sequence[str]]) -> list[list[str]]:
    """Each command is a benchmark's name and then its options."""
    chosen = typed or [line.split() for line in QUICK]
    commands = [[words[0].strip().lower(), *words[1:]] for words in chosen]
    names = [words[0] for words in commands]
    for name in names:
        if names.count(name) > 1:
            raise Problem(f"{name} is named twice; give it one list of shapes or sizes")
    return commands
