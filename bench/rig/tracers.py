# SPDX-License-Identifier: GPL-2.0
"""How each tracer is started and stopped, and how its events are counted.

The commands are shell code, run in an empty directory on tmpfs. They leave the
recording in "trace", and their output goes to "log".
"""

import re
from dataclasses import dataclass
from pathlib import Path

from .common import Failure, output_of

# The same for all, in MiB for each CPU. It holds the whole of a workload at scale 1.
BUFFER = 16
SESSION = "ltt-bench"
TRACEFS = "/sys/kernel/tracing"

# pair:    a syscall's entry and exit, as cheaply as the tracer can
# equal:   the same with the thread's id and the arguments, which ftrace and perf always record
# default: ltt's default events, which the others take from ltt's tracepoints
# native:  each tracer's own events for syscalls, scheduling, signals, interrupts and disks
EVENT_SETS = ("pair", "equal", "default", "native")

# What ltt's default set takes from the kernel, beside the tracepoints that it adds.
STOCK_TRACEPOINTS = """
    sched/sched_switch sched/sched_waking sched/sched_wakeup sched/sched_wakeup_new
    sched/sched_process_exec sched/sched_process_exit task/task_newtask task/task_rename
    signal/signal_generate signal/signal_deliver irq/irq_handler_entry irq/irq_handler_exit
    irq/softirq_raise irq/softirq_entry irq/softirq_exit block/block_rq_issue
    block/block_rq_complete cgroup/cgroup_mkdir cgroup/cgroup_attach_task
    sock/sock_send_length sock/sock_recv_length""".split()

# The same by LTTng's names, and its state dump of the same things.
LTTNG_EVENTS = """
    fs_* kernel_* mm_mmap ipc_*_create net_socket* net_bind net_connect net_listen net_accept
    net_send net_recv sched_switch sched_waking sched_wakeup sched_wakeup_new sched_process_fork
    sched_process_exec sched_process_exit signal_generate signal_deliver irq_handler_*
    irq_softirq_* block_rq_issue block_rq_complete lttng_statedump_start lttng_statedump_end
    lttng_statedump_process_state lttng_statedump_file_descriptor
    lttng_statedump_interrupt""".split()
BRIDGED = ("fs_", "kernel_", "mm_", "ipc_", "net_")


@dataclass(frozen=True)
class Setup:
    tracer: str
    events: str = ""        # one of EVENT_SETS; for ltt, also the name of an event
    sink: str = ""          # "memory" or "file"
    options: str = ""
    turned_away: bool = False   # the options are a filter that the work does not pass
    hertz: int = 0          # they ask for samples, which come by time and not by rounds


@dataclass(frozen=True)
class Count:
    events: int = 0
    lost: int = 0
    overwritten: int = 0


def total(pattern: str, text: str) -> int:
    return sum(map(int, re.findall(pattern, text, re.M)))


def size_of(path: Path) -> int:
    return sum(file.stat().st_size for file in [path, *path.rglob("*")] if file.is_file())


class Tracer:
    """As it stands, no tracer at all."""

    sinks: tuple[str, ...] = ("memory", "file")
    event_sets: tuple[str, ...] = EVENT_SETS
    present = "true"        # succeeds if it can be used here
    end = ":"               # frees what is left, also after a failure
    divisor = 1             # of the rounds of a uniform workload
    calls_only = False

    def start(self, setup: Setup) -> str:
        return ":"

    def drain(self, setup: Setup) -> str:
        """Stop recording, and write out what is in the buffers."""
        return ":"

    def read(self, directory: Path, setup: Setup) -> tuple[int, int]:
        """The events in the trace, and those that it says were lost."""
        return 0, 0

    def count(self, directory: Path, setup: Setup) -> Count:
        """Only ltt says how many it overwrote. Another tracer must not fill its buffer."""
        return Count(*self.read(directory, setup),
                     overwritten=total(r", (\d+) overwritten", (directory / "log").read_text()))


class Loaded(Tracer):
    """ltt.ko without a session, in a guest that has booted without the module."""

    sinks = ()

    def start(self, setup: Setup) -> str:
        return "modprobe ltt; test -c /dev/ltt"


def ctf_events(trace: Path) -> int:
    return total(r"^ *(\d+) Event messages?$",
                 output_of("babeltrace2", trace, "-c", "sink.utils.counter", "-p", "step=+0"))


class Ltt(Tracer):
    present = "lttctl status && command -v babeltrace2"
    end = f"lttctl stop {SESSION}"

    def start(self, setup: Setup) -> str:
        sets = {"pair": "kernel_arch_syscall_*", "native": "default",
                "equal": "kernel_arch_syscall_*,syscall_registers"}
        events = sets.get(setup.events, setup.events)
        return (f"lttctl start {SESSION} -o trace --events '{events}' --subbuf-size 512k"
                f" --subbufs {BUFFER * 2} {'--flight' if setup.sink == 'memory' else ''}"
                f" {'--context tid' * (setup.events == 'equal')} {setup.options}")

    def drain(self, setup: Setup) -> str:
        return f"lttctl pause {SESSION}"

    def read(self, directory: Path, setup: Setup) -> tuple[int, int]:
        # Events that a module could not hook would cost nothing.
        for metadata in (directory / "trace").rglob("metadata"):
            absent = re.search(r'events_without_hook = "(.+)"', metadata.read_text())
            if absent and setup.events in ("default", "native"):
                raise Failure(f"this kernel gives ltt no hook for {absent[1]}")
        return (ctf_events(directory / "trace"),
                total(r", (\d+) lost", (directory / "log").read_text()))


class Lttng(Tracer):
    lttng = "lttng --no-sessiond"
    present = f"command -v babeltrace2 && {lttng} list --kernel | grep -q fs_open"
    end = f"LTTNG_HOME=$PWD {lttng} destroy {SESSION}"

    def start(self, setup: Setup) -> str:
        enable = f"{self.lttng} enable-event --kernel --channel c"
        syscalls = f"{enable} --syscall --all"
        own = [name for name in LTTNG_EVENTS if not name.startswith(BRIDGED)]
        events = {"pair": syscalls,
                  "equal": f"{syscalls}; {self.lttng} add-context --kernel --channel c --type tid",
                  "default": f"{enable} '{','.join(LTTNG_EVENTS)}'",
                  "native": f"{syscalls}; {enable} '{','.join(own)}'"}[setup.events]
        # The name of the current session is kept in the user's home.
        return f"""export LTTNG_HOME=$PWD
            {self.lttng} create {SESSION} --output "$PWD/trace" \
                {'--snapshot' if setup.sink == 'memory' else ''}
            {self.lttng} enable-channel --kernel --subbuf-size 512k --num-subbuf {BUFFER * 2} c
            {events}
            {self.lttng} start"""

    def drain(self, setup: Setup) -> str:
        return f"""export LTTNG_HOME=$PWD
            {self.lttng} stop
            {f'{self.lttng} snapshot record' if setup.sink == 'memory' else ''}"""

    def read(self, directory: Path, setup: Setup) -> tuple[int, int]:
        warnings = re.findall(r"(\d+) events were discarded", (directory / "log").read_text())
        return ctf_events(directory / "trace"), max(map(int, warnings), default=0)


class Wrapper(Tracer):
    """A tracer that records while a command of its own runs. That one waits at a FIFO."""

    def around(self, tracer: str, then: str = "", status: int = 0) -> str:
        return f"""mkfifo said gate
            (set +e; {tracer} sh -c 'echo on >said; read _ <gate; {then}'
             echo $(($? - {status})) >said) &
            read state <said
            [ "$state" = on ]"""

    def drain(self, setup: Setup) -> str:
        return 'echo >gate; read status <said; [ "$status" = 0 ]'


def tracepoints(setup: Setup) -> str:
    """Shell code that sets $events. Linux 6.1 does not offer those of sockets to ftrace."""
    if setup.events in ("pair", "equal"):
        return "set -f; events='raw_syscalls:*'\n"
    return f"""set -f; events='{"raw_syscalls" if setup.events == "native" else "ltt"}:*'
        for event in {' '.join(STOCK_TRACEPOINTS)}; do
            [ ! -d {TRACEFS}/events/$event ] || events=$events,${{event%/*}}:${{event#*/}}
        done\n"""


class Ftrace(Wrapper):
    instance = f"{TRACEFS}/instances/{SESSION}"
    present = f"command -v trace-cmd && [ -d {TRACEFS}/events/raw_syscalls ]"
    end = f"[ ! -d {instance} ] || rmdir {instance}"

    def start(self, setup: Setup) -> str:
        if setup.sink == "file":
            # By default it compresses, and tests each event for being its own.
            return tracepoints(setup) + self.around(
                f"trace-cmd record -o trace --compression none --no-filter -B {SESSION}"
                f""" -b {BUFFER * 1024} $(echo ",$events" | sed 's/,/ -e /g')""")
        return tracepoints(setup) + f"""mkdir {self.instance}
            echo {BUFFER * 1024} >{self.instance}/buffer_size_kb
            IFS=,; echo $events >{self.instance}/set_event"""

    def drain(self, setup: Setup) -> str:
        if setup.sink == "file":
            return super().drain(setup)
        return f"""echo 0 >{self.instance}/tracing_on
            cat {self.instance}/per_cpu/*/stats"""

    def read(self, directory: Path, setup: Setup) -> tuple[int, int]:
        if setup.sink == "memory":
            stats = (directory / "log").read_text()
            return (total(r"^(?:entries|overrun): (\d+)", stats),
                    total(r"^(?:commit overrun|dropped events): (\d+)", stats))
        report = ["trace-cmd", "report", "-i", str(directory / "trace")]
        return (len(re.findall(r" \[\d+\] ", output_of(*report, "-R"))),
                total(r"^(?:commit overrun|overrun|dropped events): (\d+)",
                      output_of(*report, "--stat")))


class Perf(Wrapper):
    present = f"perf --version && [ -d {TRACEFS}/events/raw_syscalls ]"
    divisor = 4

    def start(self, setup: Setup) -> str:
        # No period in the samples, no pass over them for build ids, and no list of mappings.
        # Unless it is left out, each write of its own gives it more to write.
        what = setup.options or (
            f"""-e "$events" --count 1 {'--exclude-perf' if setup.sink == 'file' else ''}""")
        return tracepoints(setup) + self.around(
            f"perf record -o trace --all-cpus {what} --mmap-pages {BUFFER}M"
            " --no-buildid --no-buildid-cache --no-bpf-event --synth task"
            f" {'--overwrite' if setup.sink == 'memory' else ''} --")

    def read(self, directory: Path, setup: Setup) -> tuple[int, int]:
        trace = ["--force", "-i", str(directory / "trace")]
        stats = output_of("perf", "report", "--stats", *trace)
        losses = output_of("perf", "script", "--show-lost-events", "-F", "cpu",
                           *trace) if " LOST events" in stats else ""
        samples = re.search(r"SAMPLE events: +(\d+)", stats)
        return int(samples[1]) if samples else 0, total(r"PERF_RECORD_LOST lost (\d+)", losses)


class Strace(Wrapper):
    sinks = ("file",)
    present = "command -v strace && command -v pgrep"
    event_sets = ("pair", "default")
    divisor = 20
    calls_only = True

    def start(self, setup: Setup) -> str:
        # It cannot trace a whole system, so it is given the processes that matter.
        decoding = "-e raw=all" if setup.events == "pair" else "--decode-fds=path"
        return self.around(
            f"strace -o trace -f -ttt -T -qq -I waiting {decoding}"
            ' -p "$(pgrep -d , -g "$JOBS") $IDLE"', "kill $PPID", 128 + 15)

    def read(self, directory: Path, setup: Setup) -> tuple[int, int]:
        """A line that ends in a call's duration stands for a pair."""
        return 2 * len(re.findall(rb"<[\d.]+>\n", (directory / "trace").read_bytes())), 0


class Libbpf(Wrapper):
    """The tracer in bench/ringbuf."""

    event_sets = ("pair",)
    present = "[ -e /sys/kernel/btf/vmlinux ] && command -v clang && pkg-config libbpf"

    def start(self, setup: Setup) -> str:
        return self.around(
            f'"$PROGRAMS/ringbuf" "$PROGRAMS/probes.bpf.o" {BUFFER} {setup.sink} trace')

    def read(self, directory: Path, setup: Setup) -> tuple[int, int]:
        records = (directory / "trace").read_bytes()
        count = offset = 0
        while offset < len(records):
            # The sizes of those in ringbuf/record.h.
            offset += 16 if records[offset] & 1 else 24
            count += 1
        if offset != len(records):
            raise Failure("the libbpf tracer's last record is cut short")
        return count, total(r"^Lost (\d+) events", (directory / "log").read_text())


class Bpftrace(Wrapper):
    sinks = ("file",)
    event_sets = ("pair",)
    present = "[ -e /sys/kernel/btf/vmlinux ] && command -v bpftrace"
    divisor = 4
    # $1 is bpftrace itself, each of whose writes would give it more to write.
    program = r"""
        tracepoint:raw_syscalls:sys_enter /pid != $1/ { printf("> %llu %ld\n", nsecs, args->id) }
        tracepoint:raw_syscalls:sys_exit /pid != $1/ { printf("< %llu %ld\n", nsecs, args->ret) }"""

    def start(self, setup: Setup) -> str:
        # Its -c knows no quotes, so the command goes into a file.
        return f"""printf %s '{self.program}' >program
            export BPFTRACE_PERF_RB_PAGES={BUFFER * 256}
            record() {{
                echo "$3" >command
                sh -c 'exec bpftrace -B full -o trace -c "/bin/sh command" program $$'
            }}
            {self.around("record")}"""

    def read(self, directory: Path, setup: Setup) -> tuple[int, int]:
        text = (directory / "trace").read_text()
        return (len(re.findall(r"^[<>] \d+ -?\d+$", text, re.M)),
                total(r"^Lost (\d+) events", text + (directory / "log").read_text()))


OFF = Setup("off")
LOADED = Setup("loaded")
TRACERS = {"off": Tracer(), "loaded": Loaded(), "ltt": Ltt(), "LTTng": Lttng(),
           "ftrace": Ftrace(), "perf": Perf(), "strace": Strace(), "libbpf": Libbpf(),
           "bpftrace": Bpftrace()}
