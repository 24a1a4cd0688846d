# SPDX-License-Identifier: GPL-2.0
"""ltt's tracepoints through lttng-modules: to a file, to a relay, and live."""

import collections
import json
import re

import pytest

from harness import read_trace, target
from harness.checks import ENTRY, assert_event, symbol
from harness.ftrace import TRACING
from harness.recording import SHELL
from harness.trace import Trace
from harness.truth import BUFFERS, run_workload

pytestmark = target.needs_lttng()

ALL = "fs_*,ipc_*,kernel_*,ltt_*,mm_*,net_*"
LTTNGS_OWN = ("net_dev_", "net_if_", "net_napi_")
WORKLOADS = ("path_ops", "file_io", "fd_ops", "socket_ops", "sysv_ops", "places", "socket_ends",
             "uring_ops inline", "exec_cases", "abi_calls", "mode_changes $top")
TOPICS = """open failed_open stat access entries attributes lookup chdir read
    write transfer mmap dup pipe install close unshare ipv4 ipv6 unix abstract
    longest pair failures sysv paths sockets direct io""".split()
LOOPBACK = "net://127.0.0.1"

# The buffers hold any workload even if the consumer never gets to run.
CHANNEL = """
    lttng enable-channel -k --subbuf-size 1M --num-subbuf 32 all
    lttng add-context -k -c all -t tid -t pid -t procname"""


def record(guest, setup, script, after=":"):
    """Run a script in the session that `setup` creates."""
    run = run_workload(guest, f"""
        {{ {setup}
        lttng start; }} >&2
        (trap 'lttng destroy >&2' EXIT; {script}
        )
        {after}""")
    run.whole = read_trace(run.directory / "trace")
    run.trace = Trace(event for event in run.whole
                      if not event.name.startswith(LTTNGS_OWN))
    threads = collections.defaultdict(set)
    for event in run.trace:
        threads[event.context.get("pid")].add(event.tid)
    run.threads_of = threads.get
    return run


@pytest.fixture(scope="module")
def lttng(module_boot):
    # So that a use of freed memory is likely to show.
    return module_boot("--lttng", "--append", "init_on_free=1")


@pytest.fixture(scope="module")
def run(lttng):
    """Every event, while ltt records some of them too."""
    script = "".join(f"mkdir {i}; (cd {i}; exec {workload}); "
                     for i, workload in enumerate(WORKLOADS))
    setup = f"""
        lttng create -o $out/trace; {CHANNEL}
        lttng enable-event -k -c all '{ALL}'
        lttctl start -o $out/ltt {BUFFERS} --context tid -e 'kernel_*'"""
    run = record(lttng, setup, f"{script} lttctl mark 'a mark'",
                 after="lttctl stop >&2")
    # babeltrace2 2.0 shows an older value for an empty string, so those have
    # a test of their own.
    for step in run.truth["step"]:
        for _, fields in step.expected:
            fields.update({name: lambda _: True
                           for name, value in fields.items() if value == b""})
    return run


@pytest.fixture(scope="module")
def tracepoints(lttng):
    names = lttng.check(f"cd {TRACING}/events/ltt; echo */").stdout
    return {*re.findall(r"\w+", names), "net_send", "net_recv"}


def test_every_tracepoint_fires_with_the_fields_of_lttctl_list(
        lttng, run, tracepoints):
    listing = json.loads(lttng.check("lttctl list --json").stdout)
    one_of_each = {event.name: event for event in run.trace}
    assert {name: list(event.fields) for name, event in one_of_each.items()} == {
        event["name"]: [field["name"] for field in event["fields"]]
        for event in listing["events"] if event["name"] in tracepoints}


@pytest.mark.parametrize("topic", TOPICS)
def test_events_show_what_the_programs_did(run, topic):
    run.check(topic)


def test_the_provider_net_still_has_lttngs_events(run):
    assert {event["name"] for event in run.whole.named("net_dev_queue")} == {b"lo"}


@pytest.mark.parametrize("name", ["many", "odd", "at_cap", "byte_over"])
def test_arguments_keep_their_boundaries(run, name):
    case = run.truth.one("exec", name=name)
    argv = [fact.text for fact in run.truth["argument"]
            if getattr(fact, "name", None) == name]
    kept = b"\0".join(argv)[:(64 << 10) - 1].split(b"\0")
    event, = run.trace.of(case.pid).named("fs_exec")
    assert_event(event, dirfd=case.dirfd, filename=case.path, ret=0,
                 argc=len(argv), argv_truncated=name == "byte_over",
                 argv_length=len(kept), argv=[{"arg": text} for text in kept])


@pytest.mark.parametrize("index, abi", enumerate(["x86_64", "i386", "x32"]))
def test_a_call_has_its_name_in_each_abi(run, index, abi):
    entries = run.trace.of(run.truth.one("process").pid).named(ENTRY)
    for name in "openat", "getpid":
        call, = (call for call in run.truth["call"]
                 if (call.kind, call.abi) == (name, abi))
        entry = [event for event in entries if event["ip"] == call.ip
                 and event["syscall_id"] == index << 32 | call.id][-1]
        assert_event(entry, syscall_id=name, ip=call.ip, abi=abi)


def test_a_fault_has_its_address_and_instruction(run):
    step, = run.truth.steps("store")
    address = run.truth.one("memory").user
    entry, = (event for event in run.during(step).named("kernel_page_fault_entry")
              if event["address"] == address)
    assert_event(entry, address=address, ip=symbol("mode_changes", "store"),
                 write=1, user=1)
    assert entry.context == {"tid": step.tid, "pid": step.pid,
                             "procname": b"mode_changes"}


def test_changes_of_mode_are_those_that_ltt_recorded_meanwhile(run):
    def changes(trace):
        return collections.Counter(
            (event.name, *event.fields.values())
            for event in trace.of(run.truth.steps("store")[0].tid)
            # The tick comes from a tracepoint of the kernel's, which is not in the bridge.
            if event.name.startswith("kernel_") and event.name not in (ENTRY, "kernel_user_tick"))

    assert changes(run.trace) == changes(read_trace(run.directory / "ltt")) != {}


def test_a_mark(run):
    assert [event["text"] for event in run.trace.named("ltt_mark")] == [b"a mark"]


def test_filters_choose_by_field_and_by_context(lttng):
    mine = '$ctx.procname == "path_ops"'
    run = record(lttng, f"""
        lttng create -o $out/trace
        lttng enable-event -k fs_open --filter '{mine} && fd < 0'
        lttng enable-event -k fs_exec --filter 'filename == "*/path_ops"'
        lttng enable-event -k fs_stat --filter '{mine} && filename == ""'
        lttng enable-event -k {ENTRY} --filter 'syscall_id == 437'""", "path_ops")
    steps = run.truth["step"]

    def chosen(name, keep):
        events = run.trace.named(name)
        for step in steps:
            wanted = [fields for kind, fields in step.expected
                      if kind == name and keep(fields)]
            assert [event.fields for event in run.during(step).named(name)] == wanted
        assert events and all(keep(event.fields) for event in events)

    chosen("fs_open", lambda fields: fields["fd"] < 0)
    chosen("fs_stat", lambda fields: fields["filename"] == b"")
    assert [event["argv"] for event in run.trace.named("fs_exec")] == [
        [{"arg": b"path_ops"}]]
    assert [event["syscall_id"].label for event in run.trace.named(ENTRY)] == [
        step.call for step in steps if step.call == "openat2"] != []


@pytest.fixture(scope="module")
def relay(lttng):
    lttng.check("""lttng-relayd --daemonize -o /tmp/relay \
        -C tcp://127.0.0.1:5342 -D tcp://127.0.0.1:5343 -L tcp://127.0.0.1:5344""")
    return "/tmp/relay/lttvm"


def test_a_trace_is_streamed_to_a_relay(lttng, relay):
    setup = f"""
        lttng create streamed --set-url {LOOPBACK}; {CHANNEL}
        lttng enable-event -k -c all 'fs_*,ipc_*,kernel_arch_*'"""
    run = record(lttng, setup, "sysv_ops; file_io",
                 after=f"mv {relay}/streamed-* $out/trace")
    for topic in "sysv", "read", "write":
        run.check(topic)


def test_a_trace_is_read_while_it_is_recorded(lttng, relay):
    # A viewer sees only what follows its arrival, so knock until it is there.
    shown = lttng.check(f"""
        cd /tmp
        lttng create live --live 100000 --set-url {LOOPBACK} >&2
        lttng enable-event -k fs_open --filter 'filename == "live-*"' >&2
        lttng start >&2
        stdbuf -oL babeltrace2 -i lttng-live {LOOPBACK}/host/lttvm/live >shown &
        until : >live-knock; grep -q live-knock shown; do kill -0 $!; sleep 0.2; done
        for i in $(seq 20); do : >live-$i; done
        until grep -q live-20 shown; do kill -0 $!; sleep 0.2; done
        stat -c '%n %i' $(seq -f live-%g 20)
        cat shown
        kill $!
        lttng destroy >&2""").stdout
    files = re.findall(r"^(live-\d+) (\d+)$", shown, re.MULTILINE)
    assert len(files) == 20
    assert re.findall(r'fs_open: .*"(live-\d+)".* ino = (\d+)', shown) == files


def test_the_module_stays_while_tracing_and_takes_its_events_along(lttng, tracepoints):
    def offered():
        listing = lttng.check("lttng list -k").stdout
        return tracepoints & set(re.findall(r"(\w+) \(loglevel", listing))

    refused = lttng.run("""lttng create --snapshot; lttng enable-event -k fs_open
        lttng start; rmmod lttng-probe-ltt; lttng destroy""")
    assert "is in use" in refused.stderr
    lttng.check(f"{SHELL}\nawait 'rmmod lttng-probe-ltt'")
    assert not offered()
    lttng.check("modprobe lttng-probe-ltt")
    assert offered() == tracepoints


def test_a_stream_may_outlive_its_session(lttng):
    """As lttng-consumerd's do, now and then. See lttng/stream-id.patch."""
    (lttng.cwd / "outlive.py").write_text("""if True:
        import fcntl, os, struct
        SESSION, CHANNEL, STREAM, GET_STREAM_ID = 0xf645, 0x4140f655, 0xf662, 0x8008f625
        session = fcntl.ioctl(os.open("/proc/lttng", os.O_RDWR), SESSION)
        channels = [fcntl.ioctl(session, CHANNEL, bytearray(struct.pack("QQ304x", 4096, 2)))
                    for _ in range(2)]
        streams = [fcntl.ioctl(channel, STREAM) for channel in channels]
        for fd in *channels, session:
            os.close(fd)
        for stream in streams:
            print(*struct.unpack("Q", fcntl.ioctl(stream, GET_STREAM_ID, bytes(8))))""")
    assert lttng.check("/usr/bin/python3 outlive.py").stdout.split() == ["0", "1"]
