# SPDX-License-Identifier: GPL-2.0
"""fs_open and the syscall pair, as perf and trace-cmd record and print them."""

import re

import pytest

from harness import run_host, target
from harness.checks import ENTRY, EXIT, symbol
from harness.truth import run_workload

EVENTS = "-e ltt:fs_open -e 'ltt:kernel_arch_syscall_*'"
# How to record, by CLOCK_MONOTONIC, and how to print the file on the host.
TOOLS = {
    "perf": (f"perf record -B -k mono -m 8M -o $out/data {EVENTS} --",
             "perf script --force --ns -F tid,time,event,trace"),
    "trace-cmd": (f"trace-cmd record -C mono -b 8192 -o $out/data {EVENTS} -F",
                  "trace-cmd report -t"),
}
# Debian 13's trace-cmd prints the latency flags after the CPU.
LINE = re.compile(r"(\d+) +(?:\[\d+\] +(?:\S+ +)?)?(\d+)\.(\d{9}): +(?:ltt:)?(\w+): +(.*)")
NUMBERS = {"open": 2, "creat": 85, "openat": 257, "openat2": 437}


def fields(text):
    """Of text such as "fd=3 filename=a b dirfd=-100 flags=0x8000 mode=0644"."""
    parts = re.split(r"(?:^| )([a-z_]+)=", text)[1:]
    return {name: value.encode() if name == "filename"
            else int(value, 8 if re.fullmatch(r"0\d+", value) else 0)
            for name, value in zip(parts[::2], parts[1::2])}


@target.needs_host("perf and trace-cmd")
@pytest.mark.parametrize("tool", TOOLS)
def test_each_open_lies_in_its_pair_with_the_right_fields(boot, tool):
    record, report = TOOLS[tool]
    run = run_workload(boot(), f"{record} sh -c 'exec path_ops >&3' 3>&1 >&2")
    text = run_host(*report.split(), "-i", run.directory / "data").check().stdout
    events = [(int(tid), int(seconds + nanoseconds), name, payload)
              for tid, seconds, nanoseconds, name, payload in LINE.findall(text)]

    for step in run.truth.steps("open") + run.truth.steps("failed_open"):
        (_, entry), *rest = seen = [
            (name, fields(payload)) for tid, time, name, payload in events
            if tid == step.tid and step.begin <= time <= step.end]
        assert seen[0][0] == ENTRY and entry.pop("ip") in symbol("path_ops", "syscall")
        assert entry == {"syscall_id": NUMBERS[step.call], "abi": 0}
        assert rest == [*(pair for pair in step.expected if pair[0] == "fs_open"),
                        (EXIT, {"ret": step.ret})]
