"""How the shim gets into a process, and what it brings along."""

import re
import tempfile
from collections.abc import Iterator
from pathlib import Path

from armci.installed import LIBRARY_HOOKS
from runner import MESSAGES, NATIVE, SHARED, Job, Place, Setup, Test, execute, require

NO_THREAD = Place("no-thread", {**MESSAGES.env, "FARSIDE_PROGRESS": "none"})
SMOKE = ["the_target_waits_in_a_barrier", "the_target_waits_in_a_receive"]


def library(setup: Setup) -> Path:
    return setup.prefix / "lib/libfarside_shim.so"


def compile_program(setup: Setup, compiler: str, folder: str, flags: list[str]) -> Path:
    names = ["harness/harness.c", "harness/process.c", "shim/main.c", "shim/support.c"]
    names += ["shim/progress.c"]
    sources = [setup.source / "tests" / name for name in names]
    program = Path(folder, "program")
    execute([compiler, "-D_GNU_SOURCE", f"-I{setup.source}", *sources, *flags, "-o", program])
    return program


def linked_first(setup: Setup) -> None:
    lib = library(setup).parent
    with tempfile.TemporaryDirectory() as folder:
        flags = [f"-L{lib}", f"-Wl,-rpath,{lib}", "-lfarside_shim"]
        program = compile_program(setup, setup.mpicc, folder, flags)
        for place in (SHARED, MESSAGES):
            Job(program, 2, place, SMOKE).run(setup)


def with_a_tool(setup: Setup) -> None:
    """It must see the program's calls and none of ours. With no thread, the program ends only if
    the shim gets those calls back."""
    with tempfile.TemporaryDirectory() as folder:
        tool, source = f"{folder}/libtool.so", setup.source / "tests/shim/tool.c"
        execute([setup.mpicc, "-shared", "-fPIC", source, "-o", tool])
        program = compile_program(setup, setup.mpicc, folder, [tool])
        expect = r"(?s)No Errors.*the tool saw 1 init, 6 barriers and 5 receives"
        Job(program, 2, NO_THREAD, SMOKE, shim=True, expect=expect).run(setup)


def exported_names(setup: Setup) -> None:
    """Only MPI's names, and among them every one-sided call that would otherwise miss us."""
    listing = execute(["nm", "--dynamic", "--defined-only", library(setup)]).output
    names = {line.split()[-1] for line in listing.splitlines()}
    strays = {name for name in names if not re.match(r"P?MPI_|p?mpi_|pmpir_", name)}
    expected = {"farside_shared_runtime", "farside_set_next", *LIBRARY_HOOKS}
    expected |= {"MPII_Errhandler_set_cxx", "MPII_Keyval_set_proxy"}
    require(strays == expected, f"besides MPI's names: {sorted(strays)}")

    calls = """Alloc_mem Free_mem Put Get Accumulate Get_accumulate Fetch_and_op Compare_and_swap
        Rput Rget Raccumulate Rget_accumulate Win_create Win_allocate Win_allocate_shared
        Win_create_dynamic Win_attach Win_detach Win_free Win_shared_query Win_fence Win_post
        Win_start Win_complete Win_wait Win_test Win_lock Win_unlock Win_lock_all Win_unlock_all
        Win_flush Win_flush_all Win_flush_local Win_flush_local_all Win_sync Win_get_group
        Win_get_info Win_set_info Win_get_attr Win_set_attr Win_delete_attr Win_set_name
        Win_get_name Win_set_errhandler Win_get_errhandler Win_call_errhandler
        Win_c2f Win_f2c""".split()
    missing = {f"{prefix}_{call}" for call in calls for prefix in ("MPI", "PMPI")} - names
    require(not missing, f"not exported: {sorted(missing)}")


def tests() -> Iterator[Test]:
    yield Test("linked first", linked_first)
    yield Test("with a profiling tool", with_a_tool)
    yield Test("exported names", exported_names)
    yield Job("tests/shim/with_armci", 2, MESSAGES, shim=True).test()
    # These cases keep clear of what the libraries' own windows get wrong.
    plain = ["the_target_waits_in_a_barrier", "shared_locks_are_held_together"]
    env = {"TEST_PASS_THROUGH": "1"}
    yield Job("tests/shim/rma", 2, NATIVE, plain, env, shim=True, label="passes through").test()
