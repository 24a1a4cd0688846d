# SPDX-License-Identifier: GPL-2.0
"""Every thread has TIF_KERNEL_TRACE while anyone listens, and none after."""

from errno import EINTR

import pytest

from harness import read_trace, target
from harness.checks import ENTRY, EXIT, syscalls
from harness.ftrace import TRACING, read_ftrace
from harness.truth import BUFFERS, record, run_workload
from ports import SUFFIXES, port

ERESTARTSYS = 512
FTRACE_ENTRY = f"{TRACING}/events/ltt/{ENTRY}"


def start(name, events=f"{ENTRY},{EXIT}"):
    return (f"lttctl start {name} -o $out/{name} {BUFFERS} --events {events} "
            "--context tid >&2")


def stop(name):
    return f"lttctl stop {name} >&2"


def storm(guest, chains, commands):
    quoted = " ".join(f'"{command}"' for command in commands)
    setting = "" if target.has("TIF_KERNEL_TRACE") else "NO_FLAG=1"
    return run_workload(guest, f"{setting} fork_storm {chains} {quoted}")


def flagged(run):
    return [window.slow_calls > 0 for window in run.truth["window"]]


def windows_seen(run, was_seen):
    """Those whose calls were seen; a window is seen whole or not at all."""
    verdicts = {(call.window, was_seen(call)) for call in run.truth["call"]}
    assert len(verdicts) == len(run.truth["window"]), sorted(verdicts)
    return {window for window, seen in verdicts if seen}


def windows_in(run, name, event):
    run.trace = read_trace(run.directory / name)
    return windows_seen(
        run, lambda call: bool(run.during(call).of(call.tid).named(event)))


def test_start_and_stop_in_a_fork_storm_miss_no_thread(guest):
    names = [f"round{i}" for i in range(3)]
    run = storm(guest, 4, [command for name in names
                           for command in (start(name), stop(name))])
    if target.has("TIF_KERNEL_TRACE"):
        assert flagged(run) == [True, False] * len(names)
    for i, name in enumerate(names):
        assert windows_in(run, name, ENTRY) == {2 * i}


@target.needs_patches("TIF_KERNEL_TRACE")
def test_the_flag_stays_until_its_last_user_goes(guest):
    ftrace_on, ftrace_off = (f"echo {i} >{FTRACE_ENTRY}/enable" for i in "10")
    guest.check(f": >{TRACING}/trace; "
                f"echo 'syscall_id == {port.getppid}' >{FTRACE_ENTRY}/filter")
    try:
        run = storm(guest, 1, [
            start("a", ENTRY), start("b", EXIT), stop("a"), ftrace_on,
            stop("b"), start("c", ENTRY), ftrace_off, stop("c"),
            start("unrelated", "fs_open"),
            f"{stop('unrelated')}; cat {TRACING}/trace >$out/ftrace"])
    finally:
        guest.check(f"echo 0 >{FTRACE_ENTRY}/filter; : >{TRACING}/trace")

    assert flagged(run) == [True] * 7 + [False] * 3
    assert windows_in(run, "a", ENTRY) == {0, 1}
    assert windows_in(run, "b", EXIT) == {1, 2, 3}
    assert windows_in(run, "c", ENTRY) == {5, 6}
    tids = {tid for tid, _, _ in read_ftrace(run.directory / "ftrace")}
    assert windows_seen(run, lambda call: call.tid in tids) == {3, 4, 5}


@pytest.mark.parametrize("program", [f"sleepers{end}" for end in SUFFIXES])
def test_a_thread_that_was_blocked_before_the_start_gets_its_exit(guest,
                                                                  program):
    run = run_workload(guest, f'{program} "{start("trace")}" "{stop("trace")}"')
    end = ("exit_group", None)
    fed, interrupted, restarted = (syscalls(run.trace.of(sleeper.pid))
                                   for sleeper in run.truth["sleeper"])
    assert fed == [(None, 7), end]
    assert restarted == [(None, -ERESTARTSYS), ("read", 7), end]
    first, (sigreturn, ret), last = interrupted
    assert (first, last) == ((None, -ERESTARTSYS), end)
    assert sigreturn.endswith("sigreturn")
    # Only the lower half is restored on i386.
    assert ret % (1 << 32) == -EINTR % (1 << 32)


def test_a_program_that_a_kernel_thread_starts_is_traced(guest):
    # A socket of an unknown family makes the kernel run modprobe.
    setting = "/proc/sys/kernel/modprobe"
    run = record(guest, "unknown_family",
                 before=f"old=$(cat {setting}); echo /bin/true >{setting}",
                 after=f'echo "$old" >{setting}')
    helper, = (event for event in run.trace.named("fs_exec")
               if event["filename"] == b"/bin/true")
    family = run.truth.one("socket").family
    assert helper["argv"] == [b"/bin/true", b"-q", b"--", b"net-pf-%d" % family]
    calls = syscalls(run.trace.of(helper.tid))
    assert (calls[0], calls[-1]) == ((None, 0), ("exit_group", None))
