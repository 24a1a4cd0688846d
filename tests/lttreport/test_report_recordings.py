# SPDX-License-Identifier: GPL-2.0
"""Real traces of each kind that lttctl can record."""

import re
from collections import Counter

import pytest

from harness import read_trace
from harness.recording import SHELL
from ports import strace_log
from reports import assert_adds_up, having, one, refusal, report, text

COPY = "dd if=/dev/zero of=/dev/null bs=1 status=none count="


def test_calls_and_errors_agree_with_strace(guest, scratch):
    guest.run("lttctl record -o trace -- strace -o strace.txt "
              "ls -l /etc/passwd /no/such/file")
    calls = re.findall(r"^(\w+)\(.* = (?:-1 (\w+)|\S+)",
                       strace_log(scratch / "strace.txt"), re.M)
    assert len(calls) > 30

    log = having(report("log", scratch / "trace", "--comm", "ls")["log"],
                 kind="call")
    assert [(line["name"], line["error"] or "") for line in log] == calls
    rows = report("syscalls", scratch / "trace", "--comm", "ls")["syscalls"]
    assert ({row["name"]: row["count"] for row in rows}
            == Counter(name for name, _ in calls))
    assert ({(row["name"], error): count for row in rows
             for error, count in row["errors_by_name"].items()}
            == Counter(call for call in calls if call[1]))


def test_a_snapshot_names_what_was_opened_before_it_began(guest, scratch):
    guest.check("""
        here=$PWD
        mkdir -p /tmp/flight; cd /tmp/flight; mkfifo go done
        (
            exec 3>>output; read _ <go
            for i in $(seq 3000); do echo x >&3; [ -e absent ] || :; done
            echo >done; read _ <go
        ) &
        lttctl start --flight --subbuf-size 64k --subbufs 4 -o "$here/flight"
        echo >go; read _ <done
        lttctl snapshot -o "$here/trace"
        rm -r /tmp/flight
    """)
    files = report("files", scratch / "trace")
    assert "no longer holds" in " ".join(files["notes"])
    assert one(files["files"], path="/tmp/flight/output")["writes"] > 0
    assert "/tmp/flight/absent" in files["not_found"]
    assert_adds_up(report("time", scratch / "trace"))


def test_a_loss_is_announced_and_leaves_time_unknown(guest, scratch):
    pid = int(guest.check(f"""{SHELL}
        lttctl start --subbuf-size 16k --subbufs 2 -o trace >&2
        consumer=$(daemon_of)
        kill -STOP $consumer
        {COPY}5000 &
        echo $!; wait
        kill -CONT $consumer
        lttctl stop >&2
    """).stdout)
    trace = scratch / "trace"
    lost = read_trace(trace, allow_loss=True).lost_events
    assert lost > 10000
    for command in "time", "syscalls", "files", "procs", "stalls", "info":
        assert f"{lost} events were lost" in text(command, trace)
    assert report("log", trace)["lost"] == lost

    result = report("time", trace)
    assert_adds_up(result)
    gap = max(cpu["gap_ns"] for cpu in report("info", trace)["cpus"])
    assert 0 < gap <= one(result["threads"], tid=1)["unknown_ns"]
    assert all(t["unknown_ns"] for t in having(result["threads"], tid=pid))


def test_rotated_chunks_are_one_trace(guest, scratch):
    guest.check("lttctl record --rotate-size 256k --subbuf-size 64k "
                "--subbufs 128 --flush-interval 50ms -o trace -- sh -c "
                f"'for _ in 1 2 3; do {COPY}5000; sleep 0.5; done'")
    info = report("info", scratch / "trace")
    assert info["chunks"] > 1 and info["notes"] == []
    assert info["events"] == sum(report("info", chunk)["events"]
                                 for chunk in (scratch / "trace").iterdir())
    assert [cpu["gaps"] for cpu in info["cpus"]] == [0] * len(info["cpus"])

    write = one(report("syscalls", scratch / "trace", "--comm", "dd")
                ["syscalls"], name="write")
    assert write["count"] == write["returned"] == 15000
    result = report("time", scratch / "trace")
    assert_adds_up(result)
    assert [t["unknown_ns"] for t in having(result["threads"], comm="dd")] == [
        0, 0, 0]


def test_tasks_that_pass_a_filter_are_wholly_known(guest, scratch):
    """In real time, or its parent could preempt dd's exit and outrun it."""
    guest.check("lttctl record --follow -o trace -- "
                f"sh -c 'chrt -f 1 {COPY}100; :'")
    result = report("time", scratch / "trace")
    assert_adds_up(result)
    assert {t["comm"] for t in result["threads"]} == {"sh", "dd"}
    dd = one(result["threads"], comm="dd")
    assert dd["unknown_ns"] == 0 < dd["user_ns"]
    assert all(cpu["idle_ns"] == 0 for cpu in result["cpus"])


def test_time_follows_a_thread_from_cgroup_to_cgroup(guest, scratch):
    guest.check(f"""
        mkdir -p /tmp/groups; mount -t cgroup2 none /tmp/groups
        mkdir /tmp/groups/report
        lttctl record -o trace -- sh -c \\
            'echo $$ >/tmp/groups/report/cgroup.procs; exec {COPY}100'
        rmdir /tmp/groups/report; umount /tmp/groups
    """)
    result = report("time", scratch / "trace", "--comm", "dd")
    inside = one(result["cgroups"], path="/report")
    before = one(result["cgroups"], path="/")
    assert inside["user_ns"] > 0 < before["user_ns"]
    assert (inside["user_ns"] + before["user_ns"]
            == one(result["threads"], comm="dd")["user_ns"])


@pytest.fixture(scope="module")
def partial(module_guest, module_scratch):
    module_guest.check(f"""
        pair='kernel_arch_syscall_*'
        lttctl record -o calls --events "$pair" -- {COPY}777
        lttctl record -o tids --events "$pair" --context tid -- {COPY}777
        lttctl record -o sched --events 'sched_*' -- {COPY}777
        lttctl record -o opens --events fs_open -- {COPY}777
        lttctl record -o writes --syscalls write -- {COPY}777
    """)
    return module_scratch


@pytest.mark.host_side
def test_calls_alone_are_counted_and_a_tid_lets_them_be_timed(partial):
    counted, timed = (one(report("syscalls", partial / name)["syscalls"],
                          name="write") for name in ("calls", "tids"))
    assert counted["count"] >= 777 and counted["elapsed_ns"] is None
    assert timed["returned"] >= 777 and timed["elapsed_ns"] > 0
    assert "lacks events that 'time' needs: sched_switch" in refusal(
        "time", partial / "calls")


@pytest.mark.host_side
def test_switches_alone_give_time_on_a_cpu(partial):
    result = report("time", partial / "sched")
    assert_adds_up(result)
    dd = one(result["threads"], comm="dd")
    assert dd["unknown_ns"] >= dd["on_cpu_ns"] > 0 == dd["user_ns"]
    assert "lacks kernel_arch_syscall_entry" in " ".join(result["notes"])
    for command in "syscalls", "log", "files", "stalls":
        assert f"'{command}' needs" in refusal(command, partial / "sched")


@pytest.mark.host_side
def test_opens_alone_are_logged(partial):
    assert re.search(r'fs_open\("/dev/zero", O_RDONLY\) = 3$',
                     text("log", partial / "opens"), re.M)
    assert "/dev/zero" in report("files", partial / "opens")["read"]


@pytest.mark.host_side
def test_with_some_calls_dropped_only_the_rest_are_known(partial):
    result = report("time", partial / "writes")
    assert_adds_up(result)
    dd = one(result["threads"], comm="dd")
    write, = report("syscalls", partial / "writes", "--comm", "dd")["syscalls"]
    assert write["count"] == 777
    assert dd["user_ns"] == 0 < dd["syscall_ns"] <= write["on_cpu_ns"]
