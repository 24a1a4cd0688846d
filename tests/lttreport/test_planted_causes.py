# SPDX-License-Identifier: GPL-2.0
"""One recording, and at most two commands, name each cause that is planted here.

test_critical_path.py has the noisy neighbour and the slow step of a build.
"""

import pytest

from harness import target
from harness.stuck import numbers, start_and_await, with_quota
from reports import having, one, report, text

UNWINDS = target.needs(target.arch in ("x86_64", "arm64"), "has only the first user frame")


def record(guest, options, command, before=":"):
    return guest.check(f"""{before}
        lttctl record -o /tmp/planted --subbufs 32 {options} -- {command}
        mv /tmp/planted trace""").stdout


def during(row):
    return f"--begin=@{row['begin_ns']}", f"--end=@{row['begin_ns'] + row['elapsed_ns']}"


def total_share(result, function):
    return one(result["functions"], function=function)["total_ns"] / result["time_ns"]


@target.needs_host("redis")
def test_a_redis_that_a_lua_script_stalls(guest, scratch):
    """The server is older than the trace, stripped, and without frame pointers."""
    record(guest, "--profile", "redis-cli eval 'for i=1,30000000 do end' 0", before="""
        ln -s /usr/bin/redis-check-rdb /tmp/redis-server
        /tmp/redis-server --save '' --dir /tmp >/dev/null &
        until redis-cli ping 2>/dev/null; do sleep 0.2; done""")
    stall = report("stalls", scratch / "trace")["loops"][0]
    assert stall["comm"] == "redis-server" and stall["user_ns"] > stall["blocked_ns"]
    result = report("profile", scratch / "trace", f"--pid={stall['pid']}", *during(stall))
    assert total_share(result, "lua_pcall") > 0.7


@target.needs_host("losetup")
def test_a_server_that_syncs_to_a_slow_disk(guest, scratch):
    """The disk is a file of the host's, to which a guest writes slowly."""
    record(guest, "", "stuck fsync $disk", before="""
        truncate -s 32M image; disk=$(losetup --show -f image); trap "losetup -d $disk" EXIT""")
    stall = report("stalls", scratch / "trace", "--comm=stuck")["loops"][0]
    assert stall["slowest_call"] == "fsync" and stall["path"].startswith("/dev/loop")
    path = report("critical-path", scratch / "trace", f"--pid={stall['tid']}", *during(stall))
    assert any((row["cause"] or "").startswith("disk 7:") for row in path["parts"])


@UNWINDS
def test_a_mutex_whose_holder_sleeps(guest, scratch):
    ids = numbers(record(guest, "--stacks", "./stuck mutex", before='cp "$(which stuck)" .'))
    stalls = report("stalls", scratch / "trace", "--comm=stuck")
    wait = next(row for row in stalls["slowest"] if row["name"].startswith("futex"))
    assert (wait["waits_on"], wait["inferred"]) == (
        f"mutex {ids['lock0']:#x}, held by holder {ids['holder']}", True)
    assert not stalls["deadlocks"] and not having(stalls["slowest"], name="clock_nanosleep")
    holder = report("profile", scratch / "trace", "--off-cpu", "--comm=holder", *during(wait))
    assert {"sleep_with_the_lock", "do_nanosleep_[k]"} <= set(holder["stacks"][0]["frames"])


CYCLES = {"crossed": (3, {"left": "right", "right": "left"}),
          "pipe": (2, {"main": "child", "child": "main"}),
          "sockets": (2, {"main": "child", "child": "main"}),
          "helped": (3, {})}


@pytest.mark.parametrize("when", ["before", "during", "killed"])
@pytest.mark.parametrize("case", CYCLES)
def test_a_deadlock(guest, scratch, case, when):
    sleepers, cycle = CYCLES[case]
    start, stop = "lttctl start -o /tmp/t >&2", "lttctl stop >&2; mv /tmp/t trace"
    hang = start_and_await(case, sleepers)
    ids = numbers(guest.check("\n".join({
        "before": [hang, start, stop], "during": [start, hang, stop],
        "killed": [start, hang, "kill $!; sleep 0.2", stop]}[when])).stdout)
    stalls = report("stalls", scratch / "trace")
    assert {row["tid"]: row["next_tid"] for row in stalls["deadlocks"]} == {
        ids[waiter]: ids[holder] for waiter, holder in cycle.items()}
    assert all(row["inferred"] == (case == "crossed") for row in stalls["deadlocks"])
    assert ("Deadlocks" in text("stalls", scratch / "trace")) == bool(cycle)
    if when != "killed":
        awaited = ids["left" if case == "crossed" else "child"]
        assert one(stalls["blocked"], tid=ids["main"])["waits_on"].endswith(f" {awaited}")


@pytest.mark.parametrize("case, waiter, holder, lock", [
    ("flock", "child", "main", "file lock"), ("posix", "child", "main", "file lock"),
    ("pi", "main", "holder", "futex"),
    pytest.param("terminal", "main", "holder", "kernel lock",
                 marks=target.needs(target.flavour != "rt", "has no holders for its locks"))])
def test_a_holder_that_the_kernel_knows(guest, scratch, case, waiter, holder, lock):
    ids = numbers(record(guest, "", f"stuck {case}"))
    assert any(row["waits_on"].startswith(lock) and row["waits_on"].endswith(f" {ids[holder]}")
               for row in having(report("stalls", scratch / "trace", "--top=0")["slowest"],
                                 tid=ids[waiter], inferred=False) if row["waits_on"])


@target.needs(target.arch == "x86_64" or target.stock, "has no CPU quotas")
def test_a_cgroup_that_is_throttled(guest, scratch):
    printed = record(guest, "", """taskset 1 sh -c '
        echo $$ >/sys/fs/cgroup/slow/cgroup.procs; exec hot names'
        sed -n 's/^throttled_usec //p' /sys/fs/cgroup/slow/cpu.stat""", with_quota("slow", 20))
    parts = having(report("critical-path", scratch / "trace")["parts"],
                   cause="the CPU quota of cgroup /slow")
    assert sum(row["time_ns"] for row in parts) == pytest.approx(int(printed) * 1000, rel=0.25)


def test_a_hot_function_of_a_program(guest, scratch):
    record(guest, "--profile", "./hot shares", before='cp "$(which hot)" .')
    rows = report("profile", scratch / "trace")["functions"]
    # A debug kernel's own checks can take longer than the program.
    rows = having(rows, kernel=False) if target.flavour == "debug" else rows
    assert rows[0]["function"] == "heavy"


def test_a_hot_function_of_the_kernel(guest, scratch):
    record(guest, "--profile", "hot kernel")
    result = report("profile", scratch / "trace", "--comm=hot")
    # On POWER, the two callers next to the sample may be unknown.
    caller = "system_call_exception" if target.arch == "ppc64le" else "get_random_bytes_user"
    assert result["functions"][0]["kernel"] and total_share(result, caller) > 0.6
