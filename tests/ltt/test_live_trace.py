# SPDX-License-Identifier: GPL-2.0
"""ltt trace: its lines against strace and against a recording, and how it ends."""

import re
from collections import Counter, defaultdict

import pytest

from harness import target
from live import SHELL, calls, lines, needs_ltt
from reports import one, report

pytestmark = needs_ltt

DD = "dd if=/dev/zero of=/dev/null bs=1 status=none"


def test_a_command_has_the_calls_that_strace_sees(guest, scratch):
    result = guest.run("""
        strace -o truth cat /etc/passwd /absent >/dev/null 2>&1
        ltt trace -- cat /etc/passwd /absent >/dev/null 2>shown; echo $?
        ltt trace -- cat /etc/passwd 2>/dev/null | cmp - /etc/passwd""")
    assert (result.status, result.stdout) == (0, "1\n")
    truth = re.findall(r"^(\w+)\(", (scratch / "truth").read_text(), re.M)
    shown = re.findall(r"\d+ cat: (\w+)\(.*(?<!<waiting>)$", (scratch / "shown").read_text(), re.M)
    assert shown == truth and "execve" in truth


@pytest.mark.parametrize("command, status", [
    ("sh -c 'exit 7'", 7), ("sh -c 'kill -TERM $$'", 143), ("absent", 127), ("/etc/passwd", 126)])
def test_the_status_is_the_commands(guest, command, status):
    assert guest.run(f"ltt trace -o /dev/null {command}").status == status


def by_thread(log, pids):
    """With an exec or a death, a thread's calls end in one order whatever the clock says."""
    threads = defaultdict(list)
    for line in log:
        if line["pid"] in pids and line["kind"] != "waiting" and line["comm"] != "lttctl-launch":
            threads[line["tid"]].append(
                [line[key] for key in ("kind", "name", "args", "path", "ret", "error")])
    return threads


@pytest.mark.parametrize("selection", ["", "-e trace=%file,close -Z", "-P /tmp/live/"])
def test_it_agrees_with_a_recording(guest, scratch, selection):
    guest.check(f"""
        here=$PWD; rm -rf /tmp/live /tmp/t; mkdir /tmp/live; cd /tmp/live
        lttctl start -o /tmp/t
        ltt trace -f --json {selection} -o /tmp/shown -- sh -c '
            exec >out 2>&1; mkdir d; echo a >d/f; mv d e; ls -l e absent | wc; rm -r e'
        lttctl stop; cp -r /tmp/t /tmp/shown "$here"
    """)
    shown = lines(scratch / "shown")
    pids = {line["pid"] for line in shown}
    recorded = report("log", scratch / "t", *selection.split())["log"]
    # The recording also has the child's wait for the live session to start.
    start = min(line["time_ns"] for line in recorded
                if line["pid"] in pids and line["comm"] == "sh" and line["kind"] == "call")
    recorded = [line for line in recorded if line["time_ns"] >= start]
    assert by_thread(shown, pids) == by_thread(recorded, pids) and len(pids) >= 4


def test_lines_are_in_order_across_cpus_and_none_is_missing(guest, scratch):
    guest.check(f"""ltt trace -f --json -e write -o /tmp/shown -- sh -c '
        taskset 1 {DD} count=5000 & taskset 2 {DD} count=5000; wait'; cp /tmp/shown .""")
    shown = calls(scratch / "shown")
    assert list(Counter(line["pid"] for line in shown).values()) == [5000, 5000]
    ends = [line["time_ns"] + line["elapsed_ns"] for line in shown]
    assert ends == sorted(ends)


def test_only_follow_takes_in_descendants_and_waits_for_them(guest, scratch):
    guest.check("""
        ltt trace --json -e execve -o alone -- sh -c '/bin/true; :'
        ltt trace --json -e execve -f -o all -- sh -c '(sleep 0.5; /bin/true) &'""")
    assert [line["comm"] for line in calls(scratch / "alone")] == ["sh"]
    assert [line["comm"] for line in calls(scratch / "all")] == ["sh", "sleep", "true"]


def test_a_blocked_call_is_shown_while_it_waits(guest, scratch):
    """The first read began before the trace. The process's end ends the trace."""
    guest.check(SHELL + """
        rm -f /tmp/fifo; mkfifo /tmp/fifo; exec 5<>/tmp/fifo
        head -n 2 <&5 >/dev/null & reader=$!
        await grep -q '^0 0x0 ' /proc/$reader/syscall
        ltt trace -e read -p $reader >shown & tracer=$!
        await grep -qs waiting shown; echo one >&5
        await grep -q '0x.*waiting' shown; echo three >&5
        wait $tracer""")
    assert [re.sub(r"(0x\w+, )?8192|\.\.\.|\d\.\d{9}", "_", line.split(": ", 1)[1])
            for line in (scratch / "shown").read_text().splitlines()] == [
        "read(0</tmp/fifo>, _) = ? <waiting>", "read(0</tmp/fifo>, _) = 4 <entry not seen>",
        "read(0</tmp/fifo>, _) = ? <waiting>", "read(0</tmp/fifo>, _) = 6 <_>"]


def test_the_summary_counts_what_was_selected(guest, scratch):
    result = guest.check(f"""
        ltt trace -c -e write,exit_group {DD} count=1234
        ltt trace -C --json -P /dev/zero -e read -o both {DD} count=77""")
    assert re.findall(r"^([a-z_]+) +(\d+)", result.stderr, re.M) == [
        ("write", "1234"), ("exit_group", "1")]
    assert one(lines(scratch / "both")[-1]["syscalls"])["count"] == 77
    assert len(calls(scratch / "both")) == 77


def test_under_sudo_a_new_file_is_the_users(guest):
    assert guest.check("""
        cd /tmp; rm -f new old; : >old; export SUDO_UID=1234 SUDO_GID=56
        ltt trace -o new true; ltt trace -o old true; stat -c '%u:%g %a' new; stat -c %u old
    """).stdout.split() == ["1234:56", "600", "0"]


def test_stamps_are_the_time_of_day(guest):
    before, stamp, after, short = guest.check("""
        date +%s.%N; ltt trace -ttt -e execve -o- true | tail -1; date +%s.%N
        ltt trace -t -e execve -o- true | tail -1""").stdout.splitlines()
    assert float(before) < float(stamp.split()[0]) < float(after)
    assert re.match(r"\d\d:\d\d:\d\d +\d+ true: execve", short)


def test_the_filters_of_lttctl_apply(guest, scratch):
    guest.check("""ltt trace --all --uid 1234 --json -e execve -o shown -- sh -c '
        /bin/true; setpriv --reuid=1234 /bin/echo'""")
    assert [line["comm"] for line in calls(scratch / "shown")] == ["echo"]
    refused = guest.run("ltt trace -e opnat touch ran")
    assert refused.status == 2 and "no call 'opnat'" in refused.stderr
    assert not (scratch / "ran").exists()


def test_a_slow_reader_causes_counted_loss_and_blocks_nothing(guest, scratch):
    """The reader takes nothing until dd has ended. Then the descriptor's name must come back."""
    result = guest.check(SHELL + f"""
        rm -f /tmp/done /tmp/shown
        ltt trace -f --json --subbuf-size 16k --subbufs 2 -e write,fchdir -o- -- python3 -c "if 1:
            import os, time
            fd = os.open('/usr', os.O_RDONLY)
            os.system('{DD} count=100000; : >/tmp/done')
            while os.system('grep -qs fchdir.*/usr /tmp/shown'):
                os.fchdir(fd)
                time.sleep(0.2)" | {{ await test -e /tmp/done; cat >/tmp/shown; }}
        cp /tmp/shown .""")
    shown = lines(scratch / "shown")
    lost = sum(line.get("lost", 0) for line in shown)
    writes = sum(line["name"] == "write" for line in shown)
    # Each read and write has its pair of events, one for its registers, and one of its own.
    assert writes < 100_000 <= writes + lost / 8 + sum(line["kind"] == "gap" for line in shown)
    assert f"{lost} events were lost" in result.stderr


@pytest.mark.parametrize("signal, status", [("INT", 0), ("TERM", 0), ("KILL", 137)])
def test_a_signal_leaves_no_session(guest, signal, status):
    assert guest.check(SHELL + f"""
        ltt trace -P /knock >shown & await knock shown
        has_session; kill -{signal} $!; wait $! && echo 0 || echo $?
        await no_session""").stdout == f"{status}\n"


def test_a_reader_that_leaves_or_is_stuck_leaves_no_session(guest):
    guest.check(SHELL + f"""
        ltt trace -P /knock | head -1 >shown & await knock shown
        await no_session
        rm -f /tmp/fifo; mkfifo /tmp/fifo; exec 5<>/tmp/fifo
        ltt trace >&5 & await has_session
        stuck() {{ {DD} count=500; grep -q '^1 ' /proc/$1/syscall; }}
        await stuck $!; kill $!; await no_session""")


def test_the_two_signals_of_timeout_still_give_the_summary(guest):
    assert re.search(r"^openat +\d", guest.check(SHELL + """
        timeout --preserve-status 999 ltt trace -C -P /knock >shown & await knock shown
        kill -ALRM $!; wait $!; cat shown""").stdout, re.M)


@target.needs("NO_HZ_FULL" in target.config, "has no nohz_full")
def test_a_cpu_that_is_never_interrupted_loses_nothing(boot, scratch):
    """It spends a good many ticks in each read."""
    result = boot("--append", "nohz_full=1").check("""
        ltt trace -f --json -e read -P /dev/zero -o shown -- \\
            taskset 2 dd if=/dev/zero of=/dev/null bs=60M count=3 status=none""")
    assert len(calls(scratch / "shown")) == 3 and "lost" not in result.stderr


def test_a_cpu_may_come_and_go(boot, scratch):
    boot("--cpus", 3, "--append", "maxcpus=2").check(f"""
        echo 0 >/sys/devices/system/cpu/cpu1/online
        ltt trace -f --json -e write -P /dev/null -o shown -- sh -ec '
            for cpu in 2 1 2; do
                sleep 0.3; echo 1 >/sys/devices/system/cpu/cpu$cpu/online
                taskset -c $cpu {DD} count=100
                echo 0 >/sys/devices/system/cpu/cpu$cpu/online
            done'""")
    assert len(calls(scratch / "shown")) == 300
