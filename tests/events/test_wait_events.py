# SPDX-License-Identifier: GPL-2.0
"""The holders of locks, and throttling, against what the program and the cgroup say."""

import pytest

from harness import read_trace, target
from harness.checks import assert_event, covers
from harness.stuck import numbers, start_and_await, with_quota


def run(guest, scratch, case, events):
    ids = numbers(guest.check(f"lttctl record -o /tmp/t -e {events},sched_switch -- stuck {case}; "
                              "mv /tmp/t trace").stdout)
    return ids, read_trace(scratch / "trace").named(events)


@covers("lock_futex")
@pytest.mark.parametrize("kind", ["mutex", "pi"])
def test_a_futex_names_its_holder(guest, scratch, kind):
    ids, events = run(guest, scratch, kind, "lock_futex")
    *_, lock, join = events.of(ids["main"])
    who = {"tid": ids["main"], "holder_tid": ids["holder"], "timed": 0}
    assert_event(lock, address=ids["lock0"], kind=kind, **who)
    assert_event(join, address=lambda address: address != ids["lock0"], kind="join", **who)


@covers("statedump_futex")
def test_the_dump_names_the_holders_of_older_waits(guest, scratch):
    ids = numbers(guest.check(start_and_await("crossed", 3) + "lttctl record -o t -- true").stdout)
    found = {event["tid"]: event for event in read_trace(scratch / "t").named("statedump_futex")}
    for waiter, lock, holder in ("left", "lock1", "right"), ("right", "lock0", "left"):
        assert_event(found[ids[waiter]], tid=ids[waiter], address=ids[lock],
                     holder_tid=ids[holder], kind="mutex", timed=0)


def check_file_lock(guest, scratch, kind):
    ids, (event,) = run(guest, scratch, kind, f"lock_{kind}")
    assert event.tid == ids["child"]
    assert_event(event, dev=ids["dev"], ino=ids["ino"], holder_pid=ids["main"], queued=0)


@covers("lock_flock")
def test_flock_names_its_holder(guest, scratch):
    check_file_lock(guest, scratch, "flock")


@covers("lock_posix")
def test_fcntl_names_its_holder(guest, scratch):
    check_file_lock(guest, scratch, "posix")


@target.needs(target.flavour != "rt", "has no holders for its sleeping locks")
@covers("lock_kernel")
def test_a_mutex_of_the_kernel_names_its_holder(guest, scratch):
    ids, events = run(guest, scratch, "terminal", "lock_kernel")
    event = next(event for event in events.of(ids["main"]) if event["holder_tid"] == ids["holder"])
    assert_event(event, address=lambda address: address > 0, holder_tid=ids["holder"])


HAS_QUOTAS = target.needs(target.arch == "x86_64" or target.stock, "has no CPU quotas")


def throttled(guest, scratch, script):
    """The shell's pid, how often the kernel says that it throttled, and the events."""
    printed = guest.check(with_quota("slow", 10) + f"""
        lttctl record -o /tmp/t -e 'throttle_*' -- taskset 1 sh -c '
            echo $$; echo $$ >/sys/fs/cgroup/slow/cgroup.procs; {script}'
        sed -n 's/^nr_throttled //p' /sys/fs/cgroup/slow/cpu.stat; mv /tmp/t trace""").stdout
    return *map(int, printed.split()), read_trace(scratch / "trace")


@HAS_QUOTAS
@covers("throttle_switch")
def test_a_thread_that_uses_up_its_quota(guest, scratch):
    pid, count, trace = throttled(guest, scratch, """
        until [ "${count:-0}" -ge 10 ]; do
            while read -r key value; do [ $key != nr_throttled ] || count=$value; done \\
                </sys/fs/cgroup/slow/cpu.stat; done""")
    events = trace.named("throttle_switch")
    assert_event(next(event for event in events if event["tid"] == pid), tid=pid, target_cpu=0)
    # The kernel counts periods. One throttling may last for several, or begin in a sleep.
    assert 3 <= len(events) <= 2 * count


@HAS_QUOTAS
@target.needs(target.version < (6, 18), "throttles a thread only once it has run")
@covers("throttle_wakeup")
def test_a_thread_that_wakes_into_a_throttled_cgroup(guest, scratch):
    pid, _, trace = throttled(guest, scratch, """
        (while :; do :; done) & for _ in 1 2 3 4 5 6 7 8; do sleep 0.13; done; kill $!""")
    event, *_ = trace.named("throttle_wakeup")
    assert_event(event, tid=range(pid, pid + 20), target_cpu=0)
