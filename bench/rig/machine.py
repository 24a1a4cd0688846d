# SPDX-License-Identifier: GPL-2.0
"""Run cells, each one workload under one tracer, in a guest or on this machine."""

import json
import os
import shlex
import shutil
import signal
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from .common import TOP, Failure, output_of
from .tracers import TRACERS, Count, Setup, Wrapper, size_of
from .work import IDLE, Work

# Syscalls enough to fill a sub-buffer: a consumer's first write also faults its memory in.
WARM_UP = 27_000

PROLOGUE = """set -e
out=$PWD
scratch=$(mktemp -d /dev/shm/ltt-bench-XXXXXX)
trap 'rm -rf "$scratch"' EXIT
"""

CLOCKS = "/sys/devices/system/clocksource/clocksource0"

NATIVE_PROLOGUE = 'export PROGRAMS="$out/programs"\n'

GUEST_PROLOGUE = """mkdir /tmp/bin /sys/fs/cgroup/empty
cp programs/* /tmp/bin
export PROGRAMS=/tmp/bin
"""

# While a guest waits for a file of the host's, its clock jumps ahead and its timers
# fire. So whatever runs in a workload or a stop comes from memory.
LOCALIZE = """mkdir /tmp/etc
head /proc/kallsyms >/tmp/symbols
cp /etc/passwd /etc/group /etc/ld.so.cache /tmp/etc
for name in sh lttctl lttng dbench tbench tbench_srv redis-check-rdb; do
    path=$(command -v $name) || continue
    echo "$path"
    LD_TRACE_LOADED_OBJECTS=1 "$path" | grep -o '/[^ ]*'
done | sort -u | xargs cp -t /tmp/bin
mount --bind /tmp/bin/sh /bin/sh
mount --bind /tmp/bin/ld-linux-x86-64.so.2 /lib64/ld-linux-x86-64.so.2
mount --bind /tmp/etc /etc
export PATH=/tmp/bin:$PATH LD_LIBRARY_PATH=/tmp/bin${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH} LC_ALL=C
"""


@dataclass(frozen=True)
class Cell:
    setup: Setup
    work: Work

    @property
    def drained(self) -> bool:
        """Whether a consumer's work belongs to the cost."""
        return self.setup.sink == "file" and self.work != IDLE

    def __str__(self) -> str:
        return " ".join(filter(None, [self.work.name, "under", self.setup.tracer, self.setup.events,
                                      self.setup.sink, self.setup.options]))


@dataclass(frozen=True)
class Sample:
    rounds: int             # of all jobs together
    times: dict[str, int]   # as measure.c prints them
    count: Count
    size: int


@dataclass(frozen=True)
class Machine:
    kernel: str = "6.12"
    arch: str = "x86_64"
    stock: bool = False
    unpatched: bool = False  # for a stock kernel: boot it without the module
    native: bool = False
    wall: bool = False
    cpus: int = 1           # each of which gets a job
    scale: int = 1
    clock: str = ""         # a clock source other than the kernel's choice

    def __str__(self) -> str:
        cpus = f"{self.cpus} CPU{'s' * (self.cpus > 1)}"
        if self.native:
            return f"this machine, Linux {os.uname().release}, {cpus}"
        return f"{'stock ' * self.stock}Linux {self.kernel} on {self.arch} in QEMU, {cpus}"

    def rounds(self, cell: Cell) -> int:
        slowed = cell.work.calls and cell.work.uniform
        divisor = TRACERS[cell.setup.tracer].divisor if slowed else 1
        return max(1, cell.work.rounds * self.scale // divisor)

    def execute(self, script: str, directory: Path, lttng: bool = False) -> int:
        if self.native:
            return self.execute_here(PROLOGUE + NATIVE_PROLOGUE + script, directory)
        if self.clock:
            script = f"grep -qx {self.clock} {CLOCKS}/current_clocksource\n{script}"
        (directory / "script").write_text(
            PROLOGUE + GUEST_PROLOGUE + (LOCALIZE if self.arch == "x86_64" else "") + script)
        options = {"--stock": self.stock, "--icount": not self.wall, "--lttng": lttng,
                   "--append=modprobe.blacklist=ltt" if self.stock else "--unpatched":
                   self.unpatched}
        return subprocess.run(
            [str(TOP / "build/bin/lttvm"), "--arch", self.arch, "--kernel", self.kernel,
             "--cpus", str(self.cpus), "--memory", f"{1024 + 64 * self.scale * self.cpus}M",
             # At the same addresses, QEMU need not translate each program again.
             "--append", "norandmaps" + f" clocksource={self.clock}" * bool(self.clock),
             *(option for option, wanted in options.items() if wanted),
             "--", "sh", "-c", "cp script /tmp && exec sh /tmp/script"],
            cwd=directory, stdin=subprocess.DEVNULL, check=False).returncode

    def execute_here(self, script: str, directory: Path) -> int:
        """To its end, whatever signal comes, so that no tracer is left running."""
        cpus = sorted(os.sched_getaffinity(0))[:self.cpus]
        ending = {signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT}

        def enter() -> None:
            os.sched_setaffinity(0, cpus)
            signal.pthread_sigmask(signal.SIG_UNBLOCK, ending)

        signal.pthread_sigmask(signal.SIG_BLOCK, ending)
        try:
            return subprocess.run(
                ["sh", "-c", script], cwd=directory, stdin=subprocess.DEVNULL, check=False,
                env=os.environ | {"PATH": f"{TOP}/build/bin:{os.environ['PATH']}"},
                start_new_session=True, preexec_fn=enter).returncode
        finally:
            signal.pthread_sigmask(signal.SIG_UNBLOCK, ending)

    def has(self, tracer: str) -> bool:
        """Whether this machine, which is no guest, can run that tracer."""
        return not self.execute(f"{{ {TRACERS[tracer].present}; }} >/dev/null 2>&1", TOP)

    def script(self, cell: Cell, place: Path) -> str:
        tracer, work = TRACERS[cell.setup.tracer], cell.work
        place.mkdir()
        for name, text in work.files(self.rounds(cell)).items():
            (place / name).write_bytes(text)
        # Only strace must be told of the idle threads, and only its start and stop are timed
        # with them: its every wait would walk them all.
        idle = "$PPID" if work == IDLE else ""
        arguments = shlex.join([
            work.program, str(self.rounds(cell)), str(self.cpus), str(work.idle_threads),
            str(WARM_UP // tracer.divisor if cell.drained else 0),
            f"set -e; IDLE={idle}\n{tracer.start(cell.setup)}",
            f"set -e\n{tracer.drain(cell.setup)}", tracer.end])
        # perf and trace-cmd take longer to read the kernel's symbols than to record.
        hide = not self.native and work != IDLE and isinstance(tracer, Wrapper)
        return f"""
            cp -R "$out/{place.name}" "$scratch/cell"
            cd "$scratch/cell"
            {"mount --bind /tmp/symbols /proc/kallsyms" if hide else ""}
            "$PROGRAMS/measure" {arguments} >times 2>log || {{
                cat log >&2
                {tracer.end} >/dev/null 2>&1 || :
                exit 1
            }}
            {"umount /proc/kallsyms" if hide else ""}
            cp -R times log $(ls -d trace 2>/dev/null) "$out/{place.name}"
            cd /
            rm -r "$scratch/cell"
            """

    def run_batch(self, cells: list[Cell], directory: Path) -> Iterator[Sample]:
        places = [directory / str(number) for number in range(len(cells))]
        if self.execute("".join(map(self.script, cells, places)), directory,
                        any(cell.setup.tracer == "LTTng" for cell in cells)):
            left = [cell for cell, place in zip(cells, places) if not (place / "times").exists()]
            raise Failure(f"could not run {left[0] if left else 'the script to its end'}")
        for cell, place in zip(cells, places):
            yield Sample(self.rounds(cell) * self.cpus, json.loads((place / "times").read_text()),
                         TRACERS[cell.setup.tracer].count(place, cell.setup),
                         size_of(place / "trace"))
            shutil.rmtree(place)

    def run(self, cells: list[Cell]) -> list[Sample]:
        """A guest does them all in one boot. Here, each trace goes before the next comes."""
        with tempfile.TemporaryDirectory(prefix="ltt-bench-") as name:
            programs = Path(name, "programs")
            programs.mkdir()
            bpf = any(cell.setup.tracer == "libbpf" for cell in cells)
            output_of("make", "-C", "bench", f"ARCH={self.arch}", f"OUT={programs}",
                      programs / "measure", *["ringbuf"] * bpf)
            return [sample for batch in ([[cell] for cell in cells] if self.native else [cells])
                    for sample in self.run_batch(batch, Path(name))]
