"""program.c's report, from a process that loads its MPI with dlopen."""

import importlib
import re
import sys
from array import array
from pathlib import Path

MPI = importlib.import_module("mpi4py.MPI")

world = MPI.COMM_WORLD
window = MPI.Win.Allocate(16, 4, comm=world)
total = array("i", [0])
if world.rank == 0:
    window.Lock(0)
    window.Put(total, 0)
    window.Unlock(0)
window.Fence()
window.Accumulate(array("i", [1]), 0)
window.Fence()
window.Get(total, 0)
window.Fence()
if world.rank == 0:
    owner = "Farside" if window.Get_info().Get("farside") else "MPI"
    print(f"{total[0]} ranks on {owner}'s window")
    maps = Path("/proc/self/maps").read_text()
    for path in set(re.findall(r"/\S*/libmpi(?:ch|_abi)?\.so\S*", maps)):
        print(f"MPI library: {path}")
    sys.stdout.flush()
window.Free()
