# SPDX-License-Identifier: GPL-2.0
"""Threads are preempted and moved between CPUs while they are in probes.

Linux 7.3 runs probes with preemption on. The older kernels cannot fail this
test in the same way, but their hooks and slow paths run under the same load.
"""

import pytest

from harness import read_trace, target
from harness.checks import ENTRY, EXIT
from harness.truth import run_workload

WRITES = 3000
EVENTS = f"{ENTRY},{EXIT},fs_write,sched_switch"
SESSIONS = {"plain": "", "filtered": "--uid 0", "context": "--context tid"}


@pytest.fixture(scope="module")
def guest_of_four(module_boot):
    return module_boot("--cpus", "4", "--append", "preempt=full")


# A lone session's probes are called directly, and those of several in a loop.
@pytest.mark.parametrize("names", [["plain"], ["filtered", "context"]], ids="+".join)
def test_each_event_is_kept_once_and_in_order(guest_of_four, names):
    run = run_workload(guest_of_four, "\n".join([
        *(f"lttctl start {name} -o $out/{name} -e {EVENTS} --subbuf-size 64k "
          f"--subbufs 64 {SESSIONS[name]} >&2" for name in names),
        f"migrations {WRITES}",
        *(f"lttctl stop {name} >&2" for name in names)]))
    assert run.truth.one("moved").times > 0

    for name in names:
        trace = read_trace(run.directory / name)
        moved = 0
        for worker in run.truth["worker"]:
            events = trace.of(worker.tid).named(ENTRY, "fs_write", EXIT)
            first = [event.name for event in events].index("fs_write") - 1
            calls = [events[at:at + 3] for at in range(first, first + 3 * worker.writes, 3)]
            assert [(entry["syscall_id"].label, write["count"], leave.name, leave["ret"])
                    for entry, write, leave in calls] == [
                ("write", size, EXIT, size) for size in range(1, worker.writes + 1)]
            moved += sum(entry.cpu != leave.cpu for entry, _, leave in calls)
        # Debian's kernel for arm64 preempts only in user mode.
        if {"PREEMPT", "PREEMPT_DYNAMIC", "PREEMPT_RT"} & target.config.keys():
            assert moved > 0, "no thread changed its CPU inside a call"
