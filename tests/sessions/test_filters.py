# SPDX-License-Identifier: GPL-2.0
"""Filters keep all of what they name, and nothing else."""

import json
from collections import defaultdict
from itertools import groupby

from harness import read_trace, run_host, target
from harness.recording import SHELL, as_user, counting

ENTRY, EXIT = "kernel_arch_syscall_entry", "kernel_arch_syscall_exit"
CALLS = f"-o t -e {ENTRY},{EXIT} --context pid"
ALL = counting(1, 20)


def pids(result):
    """Of the runs of "produce", in the order that they ended."""
    return [int(line.split()[0]) for line in result.stdout.splitlines()]


def seeks(trace):
    """For each process, the results of its calls of lseek()."""
    calls, results = {}, defaultdict(list)
    for event in trace:
        pid = event.context["pid"]
        if event.name == ENTRY:
            calls[pid] = event["syscall_id"].label
        elif calls.pop(pid, None) == "lseek":
            results[pid].append(event["ret"])
    return results


def test_pid_keeps_those_processes_but_not_their_children(guest, scratch):
    result = guest.check(f"""
        mkfifo /tmp/gate$$; exec 3<>/tmp/gate$$
        waiter() {{ read -r _ <&3; produce seek 20 >&2; exec produce seek 20; }}
        waiter & a=$!; waiter & b=$!; waiter >&2 &
        lttctl start {CALLS} --pid $a,$b >&2
        printf '\\n\\n\\n' >&3; wait; lttctl stop >&2""")
    trace = read_trace(scratch / "t")
    assert seeks(trace) == {pid: ALL for pid in pids(result)}
    assert {event.context["pid"] for event in trace} == set(pids(result))


def test_follow_keeps_the_command_and_its_descendants(guest, scratch):
    """The second producer is an orphan by the time that it starts."""
    result = guest.check(SHELL + f"""
        produce -d 1000 -r ready seek 0 >/dev/null & await '[ -e ready ]'
        lttctl record {CALLS} --follow -- sh -c '
            produce seek 20
            (setsid sh -c "sleep 0.2; exec produce seek 20" &) | cat
            exec produce seek 20'
        echo $! $$ >&2""")
    trace = read_trace(scratch / "t")
    assert len(pids(result)) == 3
    assert seeks(trace) == {pid: ALL for pid in pids(result)}
    outsiders = {int(pid) for pid in result.stderr.split()[-2:]}
    assert not outsiders & {event.context["pid"] for event in trace}


def test_follow_with_pid_takes_in_children_that_exist(guest, scratch):
    result = guest.check(SHELL + f"""
        mkfifo /tmp/gate$$; exec 3<>/tmp/gate$$
        ( (: >ready; read -r _ <&3; produce seek 20; :); :) &
        await '[ -e ready ]'
        lttctl start {CALLS} --pid $! --follow >&2
        produce seek 20 >&2; echo >&3; wait; lttctl stop >&2""")
    assert seeks(read_trace(scratch / "t")) == {pids(result)[0]: ALL}


def test_uid_goes_by_number_or_name(guest, scratch):
    result = guest.check(f"""
        lttctl start {CALLS} --uid 1234,nobody >&2
        {as_user(1234)} produce seek 20; {as_user(65534)} produce seek 20
        {as_user(1235)} produce seek 20 >&2; produce seek 20 >&2
        lttctl stop >&2""")
    trace = read_trace(scratch / "t")
    assert {event.context["pid"] for event in trace} == set(pids(result))
    assert [found[-20:] for found in seeks(trace).values()] == [ALL, ALL]


def test_cgroup_keeps_a_subtree(guest, scratch):
    result = guest.check(f"""
        top=/sys/fs/cgroup/filter; mkdir -p $top/in/below $top/also $top/out
        run_in() {{ sh -c "echo 0 >$top/$1/cgroup.procs; exec produce seek 20"; }}
        lttctl start {CALLS} --cgroup $top/in --cgroup /filter/also >&2
        run_in in; run_in in/below; run_in also; run_in out >&2; run_in . >&2
        lttctl stop >&2; rmdir $top/in/below $top/*/ $top""")
    trace = read_trace(scratch / "t")
    assert len(pids(result)) == 3
    assert seeks(trace) == {pid: ALL for pid in pids(result)}
    assert {event.context["pid"] for event in trace} == set(pids(result))


def test_cgroup_follows_a_path_that_is_made_again(guest, scratch):
    """As a service manager does at a restart. A like name elsewhere is not followed."""
    result = guest.check(f"""
        top=/sys/fs/cgroup/again; mkdir -p $top/web
        run_in() {{ sh -c "echo 0 >$top/$1/cgroup.procs; exec produce seek 20"; }}
        lttctl start {CALLS} --cgroup again/web >&2
        run_in web
        rmdir $top/web; mkdir $top/web $top/web2; run_in web; run_in web2 >&2
        lttctl pause >&2; rmdir $top/web $top/web2 $top; mkdir -p $top/web/below $top/other/web
        lttctl resume >&2; run_in web/below; run_in other/web >&2
        lttctl stop >&2; rmdir $top/*/*/ $top/*/ $top""")
    trace = read_trace(scratch / "t")
    assert len(pids(result)) == 3
    assert seeks(trace) == {pid: ALL for pid in pids(result)}


def test_syscalls_keeps_entry_and_exit_together(guest, scratch):
    """Also for sigreturn and exec, which change the number on the way."""
    guest.check(f"lttctl record {CALLS} --follow "
                "--syscalls 'lseek,execve,*sigreturn' -- "
                "sh -c 'trap : USR1; kill -USR1 $$; exec produce seek 20'")
    trace = read_trace(scratch / "t")
    assert [event.name for event in trace] == [ENTRY, EXIT] * (len(trace) // 2)
    names = [event["syscall_id"].label.removeprefix("rt_")
             for event in trace.named(ENTRY)]
    assert [name for name, _ in groupby(names)] == [
        "execve", "sigreturn", "execve", "lseek"]
    assert [event["ret"] for event in trace.named(EXIT)][-20:] == ALL


def test_syscalls_keeps_the_exit_of_a_new_thread(guest, scratch):
    child = int(guest.check(
        f"lttctl record {CALLS} --syscalls 'clone*' -- sh -c ': & echo $!; wait'").stdout)
    exits = read_trace(scratch / "t").named(EXIT)
    assert [event["ret"] for event in exits if event.context["pid"] == child] == [0]


@target.needs_compat()
def test_a_syscalls_name_selects_it_in_every_abi(guest, scratch):
    guest.check(f"lttctl record {CALLS} --follow --syscalls sched_setaffinity "
                "-- sh -c 'ioctls32; produce -c 0 seek 1' || :")
    entries = read_trace(scratch / "t").named(ENTRY)
    assert [int(event["syscall_id"]) for event in entries] == {
        "x86_64": [241, 203], "arm64": [241, 122]}[target.arch]


def test_a_task_that_passes_keeps_its_whole_story(guest, scratch):
    """Beside a session with no filter, on a CPU shared with a stranger."""
    events = f"-e {ENTRY},{EXIT},sched_switch,sched_process_*,sched_wak*"
    [pid] = pids(guest.check(f"""
        set -f; taskset 1 sh -c 'while :; do :; done' &
        lttctl start -o all {events} >&2
        lttctl record -o some {events} --follow produce -c 0 -d 3000 seek 40
        lttctl stop >&2"""))

    # Preempted as a zombie, it may outlive the first session. On Linux 7 it may also be preempted
    # between the two sessions' probes, so a switch can be before an event in only one trace.
    begin, end = (event.time for event in read_trace(scratch / "all").of(pid).named(
        "sched_process_exec", "sched_process_exit")[-2:])

    def story(name):
        trace = read_trace(scratch / name)
        started = trace.of(pid).named("sched_process_exec")[-1].time
        calls = [(event.name, event.payload) for event in trace.of(pid).named(ENTRY, EXIT)
                 if event.time > started]
        return calls + [(event["next_tid"] == pid, event.cpu)
                        for event in trace.named("sched_switch")
                        if pid in (event["prev_tid"], event["next_tid"])
                        and begin < event.time < end]

    def blocked_ns(name):
        report = run_host("lttreport", "time", "--json", scratch / name).check()
        [thread] = [thread for thread in json.loads(report.stdout)["threads"]
                    if thread["tid"] == pid]
        return thread["blocked_ns"]

    assert len(story("some")) > 40 * 6
    assert story("some") == story("all")
    assert 40 * 2_000_000 < blocked_ns("some") <= blocked_ns("all") * 1.05


def test_a_session_that_turns_a_task_away_takes_nothing_from_another(guest, scratch):
    """Paths and arguments are prepared only if some session wants them."""
    guest.check("""
        lttctl start narrow -o narrow --pid 1
        lttctl record -o t -- $(which cat) /proc/version >/dev/null
        lttctl stop narrow""")
    trace = read_trace(scratch / "t")
    assert b"/proc/version" in [event["filename"] for event in trace.named("fs_fd_install")]
    assert b"/proc/version" in [event["argv"][-1] for event in trace.named("fs_exec")]
    assert b"/proc/version" not in [
        event["filename"] for event in read_trace(scratch / "narrow").named("fs_fd_install")]


def test_a_task_that_was_turned_away_can_pass_once_the_pair_is_disabled(guest, scratch):
    guest.check(f"""
        mkdir /sys/fs/cgroup/late$$
        lttctl start -o t -e {ENTRY},{EXIT},fs_open --cgroup /sys/fs/cgroup/late$$
        : </proc/uptime
        lttctl disable {ENTRY},{EXIT}
        echo $$ >/sys/fs/cgroup/late$$/cgroup.procs
        : </proc/version
        lttctl stop""")
    names = [event["filename"] for event in read_trace(scratch / "t").named("fs_open")]
    assert b"/proc/version" in names and b"/proc/uptime" not in names
