"""Hosts with awkward networks or wrong settings, and peers that go away."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from armci.script import Script, in_any_order, running, script
from armci.settings import QUIET
from runner import FULL, MESSAGES, SHARED, TWO_HOSTS, Job, Setup, Skip, Test

HOSTS = TWO_HOSTS.on_ucx()
# tests/two-hosts sets these for the MPI library's sake.
NOTHING_SET = "echo UCX_TLS UCX_NET_DEVICES FI_TCP_IFACE OMPI_MCA_btl_tcp_if_include"
NOTHING_SET += " MPIR_CVAR_NEMESIS_TCP_NETWORK_IFACE"
# Debian turns off the only windows that Open MPI has over TCP.
LIBRARY_WINDOWS = {"OMPI_MCA_osc": "pt2pt"}
WIRE_LOG = {"FARSIDE_LOG_LEVEL": "debug", "FARSIDE_LOG_SUBSYSTEMS": "wire"}
HERE = Path(__file__).resolve().parent
# Gives the hosts a second link, net1.
SECOND_LINK = """if [ $(hostname) = hosta ]; then
    on_b="nsenter -t $HOST_B_PID -n"
    ip link add net1 type veth peer name net1 netns $HOST_B_PID && $on_b ip link set net1 up &&
    ip addr add 10.78.0.1/24 dev net1 && $on_b ip addr add 10.78.0.2/24 dev net1 &&
    ip link set net1 up; fi &&
    until ip link show net1 2>&1 | grep -q 'state UP'; do sleep 0.02; done"""


@dataclass(frozen=True)
class Rewired(Script):
    """TEST_REWIRE runs before MPI starts, since newer releases of UCX read the routes only once."""

    def preloads(self, setup: Setup) -> list[str]:
        return ["sh", "-c", 'eval "$TEST_REWIRE" && exec "$@"', "-", *super().preloads(setup)]


def rewired(job: Script, command: str) -> Script:
    return Rewired(**vars(job)).given(TEST_REWIRE=command)


def dead_end(name: str, address: str) -> str:
    """A command that gives the host an interface which leads nowhere."""
    return (
        f"ip link add {name} up type veth peer name {name}-end && ip link set {name}-end up"
        f" && ip addr add {address} dev {name}"
        f" && until ip link show {name} | grep -q 'state UP'; do sleep 0.02; done"
    )


def after(label: str, command: str, steps: str = "target_computes traffic") -> Script:
    job = script(label, f"mpi_init change_host init {steps} finish", 2, HOSTS)
    return job.given(TEST_COMMAND=command)


def awkward_hosts() -> Iterator[Script]:
    bridge = f"{dead_end('docker0', '172.17.0.1/16')} && {NOTHING_SET}"
    job = after("one bridge address on both hosts", bridge).given(FARSIDE_VERBOSE="1")
    yield replace(job, expect=in_any_order(r"wire: ucx over tcp/net0 \("), forbid="FAILED|warning")

    warning = "^farside: [^\n]*ignoring UCX_TLS and UCX_NET_DEVICES, and using tcp/net0"
    for setting in ("UCX_TLS=rc_mlx5", "UCX_NET_DEVICES=absent0"):
        yield replace(after(setting, f"echo {setting}"), expect=in_any_order(warning))

    own = "10.88.0.$([ $(hostname) = hosta ] && echo 1 || echo 2)/24"
    lost = f"{dead_end('lost0', own)} && {NOTHING_SET} FI_TCP_IFACE=lost0"
    job = after("unreachable peer", lost, "traffic").given(**LIBRARY_WINDOWS)
    yield replace(job, expect=in_any_order("^farside: [^\n]*UCX cannot be used: [^\n]*lost0"))
    job = after("unreachable peer, UCX demanded", f"{lost} FARSIDE_WIRE=ucx")
    yield job.failing("^farside: .*FARSIDE_WIRE=ucx, but .*rank [01] over tcp/lost0")

    for fabric in ("Slingshot", "EFA"):
        job = running(fabric, "target_computes traffic", 2, HOSTS)
        job = job.given(FARSIDE_VERBOSE="1", FARSIDE_BACKEND="engine")
        job = job.given(HWLOC_XMLFILE=str(HERE / f"{fabric.lower()}.xml"))
        yield replace(job, expect=in_any_order(rf"wire: mpi \(UCX cannot drive {fabric}"))


def other_networks() -> Iterator[Script]:
    adapter = {"HWLOC_XMLFILE": str(HERE / "adapter.xml")}
    job = after("unusable adapter", NOTHING_SET).given(**adapter)
    yield replace(job, expect=in_any_order("warning: using ucx over tcp/net0, which may be slower"))

    job = running("an adapter, and UCX_TLS=tcp", "traffic", 2, HOSTS).given(**adapter)
    job = replace(job, expect=in_any_order("warning: using ucx over tcp/net0, [^\n]*no adapter"))
    yield replace(job, forbid="FAILED|ignoring")

    job = rewired(after("ucx.conf", "echo UCX_TLS UCX_NET_DEVICES"), SECOND_LINK)
    job = job.given(FARSIDE_VERBOSE="1", HOME=str(HERE))
    yield replace(job, expect=in_any_order(r"wire: ucx over tcp/net1 \("), forbid="FAILED|warning")

    if FULL:
        job = after("thread that is not woken", NOTHING_SET, "traffic").given(**LIBRARY_WINDOWS)
        warning = "UCX cannot be used: [^\n]*does not wake a thread"
        job = replace(job, libraries=["tests/wire/.libs/no_wakeup.so"])
        yield replace(job, expect=in_any_order(warning))


def long_outage(setup: Setup) -> None:
    if setup.mpi != "openmpi":
        raise Skip("MPICH's own connections may not outlast it")
    cut = "[ $(hostname) = hostb ] || { ip link set net0 down; sleep 25; ip link set net0 up; }"
    job = running("", "traffic change_host traffic", 2, HOSTS)
    job.given(TEST_COMMAND=f"sleep 1; {cut}").run(setup)


def outages() -> Iterator[Test]:
    steps = "mpi_init note_descriptors init traffic idle_sockets_are_left_alone finish"
    yield script("no keepalive", steps, 2, HOSTS).test()
    if FULL:
        yield Test("a link is down for 25 s", long_outage)


def ports() -> Iterator[Job]:
    yield Job("tests/wire/ports", 2, HOSTS, label="admit the job's hosts, from the first window")
    own = "fd00:77::$([ $(hostname) = hosta ] && echo 1 || echo 2)/64"
    job = after("IPv6", "echo UCX_TCP_AF_PRIO=inet6", "traffic")
    job = rewired(job, f"ip addr add {own} dev net0 nodad").given(FARSIDE_VERBOSE="1")
    yield replace(job, expect=in_any_order("to the job's hosts alone"), forbid="FAILED|warning")


def large_jobs() -> Iterator[Script]:
    apart = {"FARSIDE_RANKS_PER_NODE": "1", **WIRE_LOG}
    steps = "mpi_init note_descriptors init idle_connections_are_closed finish"
    yield script("idle connections", steps, 6, HOSTS).given(FARSIDE_IDLE_PEERS="1", **apart)
    job = running("random program that reconnects", "random_program", 4, HOSTS)
    job = job.given(FARSIDE_IDLE_PEERS="0", TEST_OPERATIONS="4000", **apart)
    yield replace(job, expect=in_any_order("closed an idle connection"), forbid="FAILED|warning")

    # UCX holds its TCP transport to be unfit for more than 256 peers.
    job = running("as for 10,000 ranks", "target_computes traffic", 4, HOSTS)
    job = job.given(UCX_NUM_EPS="10000", **WIRE_LOG)
    yield replace(job, expect=in_any_order(r"ranks share \d+ bytes of addresses"))


def lost_peers() -> Iterator[Script]:
    yield script("killed rank", "start get_killed", 2, HOSTS).failing("a rank kills itself")
    job = script("hang-up", "mpi_init note_descriptors init traffic hang_up_the_wire", 2, HOSTS)
    yield job.failing(r"^farside: rank \d: lost rank \d")


def good_guest() -> Iterator[Script]:
    steps = "mpi_init set_signal_handlers init traffic signal_handlers_survive finalize"
    steps += " signal_handlers_survive verdict mpi_finalize"
    for place in (HOSTS, MESSAGES.on_ucx()):
        yield replace(script("signal handlers", steps, 2, place), forbid=QUIET)

    job = running("connections on first use", "one_thread", 6, MESSAGES.on_ucx()).given(**WIRE_LOG)
    near, far = (rf"rank 0: [^\n]*connecting to peer {peers}" for peers in ("1", "[234]"))
    yield replace(job, expect=in_any_order(near), forbid=f"FAILED|{far}")
    job = running("no wire on one node", "traffic no_thread", 2, SHARED.on_ucx()).given(**WIRE_LOG)
    yield replace(job, forbid=QUIET)

    yield script("256 descriptors", "limit_descriptors start traffic finish", 4, HOSTS)
    job = script("no descriptors", "mpi_init use_up_descriptors init traffic finish", 2, HOSTS)
    job = job.given(**LIBRARY_WINDOWS)
    yield replace(job, expect=in_any_order("^farside: [^\n]*UCX cannot be used: [^\n]*ulimit -n"))


def settings() -> Iterator[Script]:
    job = running("FARSIDE_WIRE on one rank", "traffic", 2, MESSAGES.on_ucx())
    job = replace(job.given(FARSIDE_VERBOSE="1"), rank_one_env={"FARSIDE_WIRE": " MPI"})
    yield replace(job.given(FARSIDE_PROGRESS="none"), expect=in_any_order(r"wire: mpi \(FARSIDE"))


def jobs() -> Iterator[Job]:
    groups = (awkward_hosts, other_networks, ports, large_jobs, lost_peers, good_guest, settings)
    for group in groups:
        yield from group()
