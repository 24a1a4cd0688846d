# SPDX-License-Identifier: GPL-2.0
"""Hooks on a stock kernel: those that are absent, that miss, and that are taken away."""

import pytest

from harness import read_trace, target
from harness.recording import SHELL, environment
from harness.truth import record, run_workload

pytestmark = target.needs(target.stock, "has call sites in place of hooks")

TRAPS = ["kernel_trap_entry", "kernel_trap_exit"]
# What the kernel itself says is hooked.
HOOKED = "cat /sys/kernel/tracing/enabled_functions /sys/kernel/debug/kprobes/list"


@pytest.fixture
def reload(guest):
    yield lambda parameters: guest.check(f"rmmod ltt; modprobe ltt {parameters}")
    guest.reset()
    guest.check("rmmod ltt; modprobe ltt")


def lacking(run):
    env = environment(run.directory / "trace")
    return env["events_need_patches"].split(), env["events_without_hook"].split()


def test_debians_kernel_gives_every_event_but_the_traps(guest):
    run = record(guest, "true")
    assert environment(run.directory / "trace")["source"] == "stock"
    assert lacking(run) == (TRAPS, [])


def test_an_absent_hook_costs_only_its_events(guest, reload):
    reload("without=do_pipe2,sched_waking")
    assert "ltt: do_pipe2 is absent" in guest.check("dmesg").stdout
    run = record(guest, "fd_ops")
    assert lacking(run) == (TRAPS, ["fs_pipe", "sched_waking"])
    assert not run.trace.named("fs_pipe", "sched_waking")
    for topic in "dup", "install", "close", "unshare":
        run.check(topic)


def test_a_full_pool_counts_each_miss_as_lost(guest, reload):
    pool, children = 16, 60
    reload(f"pool={pool}")
    run = record(guest, f"pool_crowd {children}",
                 "-e kernel_user_return_entry,signal_deliver --context tid "
                 "--subbuf-size 16k --subbufs 1024")
    trace = read_trace(run.directory / "trace", allow_loss=True)
    followed = 0
    for child in run.truth["child"]:
        names = [event.name for event in trace.of(child.pid)]
        at = names.index("signal_deliver")
        followed += names[at - 1:at] == ["kernel_user_return_entry"]
    assert 0 < followed <= pool
    assert trace.lost_events >= children - followed


def test_only_what_the_events_need_is_hooked_and_only_meanwhile(guest):
    before = guest.check(HOOKED).stdout
    guest.check("lttctl start -o trace -e fs_pipe")
    during = guest.check(HOOKED).stdout
    assert "do_pipe2" in during and "vfs_read" not in during
    guest.check("lttctl enable fs_read")
    assert "vfs_read" in guest.check(HOOKED).stdout
    guest.check("lttctl stop")
    assert guest.check(HOOKED).stdout == before


def test_the_sysctl_cannot_silence_the_hooks(guest):
    guest.check("lttctl start -o trace -e fs_pipe")
    assert guest.run("echo 0 >/proc/sys/kernel/ftrace_enabled").status
    guest.check("lttctl stop")


def test_unloading_with_threads_asleep_inside_hooked_functions(guest):
    """They are in a read, an open, a stop by a signal and a ptrace stop."""
    run = run_workload(guest, SHELL + """
        mkfifo quiet unopened
        exec 3<>quiet
        lttctl start -o $out/first >&2
        head -n 1 <&3 >read & reader=$!
        sh -c 'cat unopened' >opened & opener=$!
        strace -o /dev/null sh -c 'kill -STOP $PPID; echo traced' >traced & tracer=$!
        await '[ "$(stat_field $tracer 3)" = T ]'
        sh -c 'kill -STOP $$; echo stopped' >stopped & stopper=$!
        await '[ "$(stat_field $stopper 3)" = T ]'

        if rmmod ltt 2>/dev/null; then echo unloaded in use >&2; exit 1; fi
        lttctl stop >&2
        await 'rmmod ltt'
        modprobe ltt
        lttctl start -o $out/trace >&2

        echo read >&3
        echo opened >unopened
        kill -CONT $stopper $tracer
        wait $reader $opener $stopper $tracer
        lttctl stop >&2
        for name in read opened stopped traced; do echo "woke name=$(cat $name)"; done""")
    assert [fact.name for fact in run.truth["woke"]] == ["read", "opened", "stopped", "traced"]
    assert run.trace.named("sched_process_exit")


def test_a_call_in_progress_keeps_no_file_open_after_the_session(guest):
    """A mount is busy for as long as anyone has a reference to one of its files."""
    guest.check(SHELL + """
        mkdir /tmp/held; mount -t tmpfs held /tmp/held; mkfifo /tmp/held/fifo
        lttctl start -o trace
        (exec 3<>/tmp/held/fifo; exec shared_reader <&3) & reader=$!
        await 'grep -qs pipe_read /proc/$reader/task/*/wchan'
        lttctl stop
        kill $reader; wait $reader || :
        await 'umount /tmp/held'; rmdir /tmp/held""")
