"""Real verbs, on the emulated adapter of tests/rdma-hosts. TEST_RDMA=1 adds all but the first."""

import os
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from armci.script import Script, in_any_order, running, script
from ga.cases import built_and_run
from runner import Job, Place, Test
from shim.clients import nwchem

ADAPTER = Place("adapter", hosts=2, guest=True).on_ucx()
PORT_DOWN = Place("port-down", {"TEST_PORT": "down"}, hosts=2, guest=True).on_ucx()
BY_ADAPTER = r"back end: engine[^\n]*\n[^\n]*wire: ucx over [^\n]*verbs[^\n]*\n[^\n]*by the adapter"


def announcing(job: Script, *patterns: str) -> Script:
    return replace(job.given(FARSIDE_VERBOSE="1"), expect=in_any_order(*patterns))


def by_default(label: str, steps: str, *settings: str) -> Script:
    """Farside starts with these settings of UCX's, and none that tests/rdma-hosts gave MPI."""
    job = script(label, f"mpi_init change_host init {steps} finish", 2, ADAPTER)
    unset = "UCX_TLS UCX_NET_DEVICES UCX_IB_GID_INDEX"
    return job.given(TEST_COMMAND=" ".join(["echo", unset, *settings]))


def stopped_target() -> Script:
    steps = "a_stopped_target_is_reached a_long_put_from_read_only_memory target_sleeps"
    return announcing(by_default("stopped and absent targets", steps), BY_ADAPTER)


def datagrams() -> Script:
    """UCX chooses transports as for a job of this size. Without DC, that leaves UD."""
    steps = "contiguous_sizes blocking_calls_keep_order target_sleeps random_program"
    job = by_default("as for 1000 ranks", steps, "UCX_NUM_EPS=1000").given(TEST_OPERATIONS="1000")
    return announcing(job, "ucx over [^\n]*ud_verbs", r"RDMA: none \([^\n]*the target's help")


def long_runs() -> Iterator[Job]:
    yield datagrams()
    yield announcing(running("absent target", "target_sleeps", 2, PORT_DOWN), "ucx over tcp")
    yield running("stale keys", "blocks_in_the_same_place", 2, ADAPTER)
    yield running("pieces of a large window", "rows_across_two_pieces", 2, ADAPTER)
    job = script("small ulimit -l", "limit_locked_memory start long_scaled_sums finish", 2, ADAPTER)
    yield announcing(job, "`ulimit -l` allows")
    few = {"TEST_OPERATIONS": "3000"}
    yield running("random program", "random_program", 4, ADAPTER).given(**few)
    yield Job("tests/shim/model", 4, ADAPTER, env=few, shim=True)
    carried = r"(?s)^RDMA: by the adapter.*rank 1: rxe0.* busy: yes.*RDMA: put yes, get yes$"
    yield Job("install/bin/farside", 2, ADAPTER, ["check", "engine"], expect=carried)


def tests() -> Iterator[Test]:
    first = stopped_target().test()
    if os.environ.get("TEST_RDMA") != "1":
        yield replace(first, once_with="openmpi")
        return
    yield first
    yield from (job.test() for job in long_runs())
    yield built_and_run(Job("c", 4, ADAPTER, env={"TEST_NODE_SIZE": "2"}, label="Global Arrays"))
    yield Test("nwchem adapter", partial(nwchem, ADAPTER))
