"""Windows from Python, where the MPI library is loaded only after the shim."""

import importlib
from array import array
from typing import Any

# Imported by name so that checking this file does not need the package.
MPI: Any = importlib.import_module("mpi4py.MPI")
WORLD = MPI.COMM_WORLD
NEXT, PREVIOUS = (WORLD.rank + 1) % WORLD.size, (WORLD.rank - 1) % WORLD.size


def expect(actual: object, expected: object) -> None:
    if actual != expected:
        print(f"rank {WORLD.rank}: FAILED: {actual!r} is not {expected!r}", flush=True)
        WORLD.Abort(1)


def exercise(win: Any, flavour: int) -> None:
    expect(win.Get_info().Get("farside"), "engine")
    expect(win.flavor, flavour)
    cells = memoryview(win.tomemory()).cast("d")
    values, fetched = array("d", [WORLD.rank + 0.5] * 4), array("d", [0] * 4)
    win.Fence()
    win.Put(values, NEXT)
    win.Fence(MPI.MODE_NOSUCCEED)
    expect(list(cells), [PREVIOUS + 0.5] * 4)
    WORLD.Barrier()

    win.Lock(NEXT)
    win.Accumulate(values, NEXT, op=MPI.SUM)
    win.Flush(NEXT)
    win.Rget(fetched, NEXT).Wait()
    expect(list(fetched), [2 * value for value in values])
    win.Unlock(NEXT)

    try:
        win.Unlock(NEXT)
        expect("a stray unlock", "an exception")
    except MPI.Exception as error:
        expect(error.Get_error_class(), MPI.ERR_RMA_SYNC)
    win.Free()


exercise(MPI.Win.Create(array("d", [0] * 4), 8, comm=WORLD), MPI.WIN_FLAVOR_CREATE)
exercise(MPI.Win.Allocate(32, 8, comm=WORLD), MPI.WIN_FLAVOR_ALLOCATE)
exercise(MPI.Win.Allocate_shared(32, 8, comm=WORLD), MPI.WIN_FLAVOR_SHARED)
if WORLD.rank == 0:
    print("No Errors")
