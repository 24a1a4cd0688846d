# SPDX-License-Identifier: GPL-2.0
"""The state dump, against /proc."""

import pytest

from harness.checks import assert_event, covers
from harness.truth import Truth, run_workload

PF_KTHREAD = 0x200000
STATES = {b"R": "running", b"S": "sleeping", b"T": "stopped", b"Z": "zombie"}


@pytest.fixture(scope="module")
def run(module_guest):
    return run_workload(module_guest, """
        menagerie "set -e; proc_state >$out/before
                   lttctl start -o $out/trace --events 'statedump_*' >&2
                   lttctl stop >&2; proc_state; :" """)


@pytest.fixture(scope="module")
def threads(run):
    """What /proc says of the threads that lived throughout."""
    before = Truth((run.directory / "before").read_text())
    earlier = {thread.tid for thread in before["thread"]}
    lasting = {thread.tid: thread for thread in run.truth["thread"]
               if thread.tid in earlier}
    for thread in lasting.values():
        lines = (line.split(b":", 1) for line in thread.status.splitlines())
        thread.status = {key.decode(): value.strip() for key, value in lines}
    return lasting


def number(thread, key, index=0):
    return int(thread.status[key].split()[index])


def dumped(run, name, **keys):
    return [event for event in run.trace.named(name)
            if keys.items() <= event.fields.items()]


def identity(thread):
    flags = int(thread.stat.rpartition(b")")[2].split()[6])
    return dict(
        tid=thread.tid, pid=number(thread, "Tgid"), ppid=number(thread, "PPid"),
        vtid=number(thread, "NSpid", -1), vpid=number(thread, "NStgid", -1),
        uid=number(thread, "Uid"), cgroup=thread.cgroup,
        cgroup_path=thread.cgroup_path, kernel_thread=bool(flags & PF_KTHREAD))


def test_every_thread_is_there_once_with_its_ids(run, threads):
    for thread in threads.values():
        event, = dumped(run, "statedump_thread", tid=thread.tid)
        assert identity(thread).items() <= event.fields.items()
        # /proc adds to the names of kernel threads.
        assert thread.status["Name"].startswith(event["comm"])

    # So that the comparison above proves something.
    ids = [identity(thread) for thread in threads.values()]
    assert any(each["kernel_thread"] for each in ids)
    contained = [each for each in ids
                 if each["pid"] == run.truth.one("container").pid]
    assert sorted((each["vtid"], each["vpid"], each["uid"], each["cgroup_path"])
                  for each in contained) == [(1, 1, 70001, b"/menagerie"),
                                             (2, 1, 70001, b"/menagerie")]


@covers("statedump_thread")
def test_a_thread_has_its_state_its_syscall_and_what_it_shares(run, threads):
    states = set()
    for subject in run.truth["subject"]:
        thread = threads[subject.tid]
        state = STATES[thread.status["State"][:1]]
        states.add(state)
        event, = dumped(run, "statedump_thread", tid=thread.tid)
        call = thread.syscall.split() if subject.syscall else [b"-1", b"0"]
        mask = (1 << (32 if subject.abi in ("i386", "arm") else 64)) - 1
        assert_event(event, **identity(thread) | vars(subject),
                     comm=thread.status["Name"], state=state,
                     syscall_id=int(call[0]), arg0=int(call[1], 0) & mask)
    assert states == set(STATES.values())


@covers("statedump_fd")
def test_each_table_is_dumped_once(run, threads):
    for subject in run.truth["subject"]:
        events = dumped(run, "statedump_fd", tid=subject.tid)
        if subject.files_tid != subject.tid:
            assert not events
            continue
        fds = sorted((fd for fd in run.truth["fd"] if fd.tid == subject.tid),
                     key=lambda fd: fd.fd)
        for event, fd in zip(events, fds, strict=True):
            assert_event(event, pid=number(threads[fd.tid], "Tgid"), **vars(fd))


@covers("statedump_cwd", "statedump_exe")
def test_working_directories_and_executables(run, threads):
    for subject in run.truth["subject"]:
        thread = threads[subject.tid]
        pid = number(thread, "Tgid")
        cwds = dumped(run, "statedump_cwd", tid=thread.tid)
        assert len(cwds) == (subject.fs_tid == thread.tid)
        for event in cwds:
            assert_event(event, tid=thread.tid, pid=pid, filename=thread.cwd)
        exes = dumped(run, "statedump_exe", pid=pid)
        assert len(exes) == bool(thread.exe)
        for event in exes:
            assert_event(event, pid=pid, filename=thread.exe)


@covers("statedump_irq")
def test_interrupts_have_their_names(run):
    irqs = sorted(run.truth["irq"], key=lambda fact: fact.irq)
    for event, fact in zip(run.trace.named("statedump_irq"), irqs, strict=True):
        assert_event(event, irq=fact.irq, name=fact.actions)


@covers("statedump_start", "statedump_end")
def test_marks_enclose_the_dump_and_count_it(run):
    start, *_, end = run.trace
    assert (start.name, end.name) == ("statedump_start", "statedump_end")
    assert_event(start, nr_cpus=run.truth.one("machine").cpus)
    assert_event(end, threads=len(run.trace.named("statedump_thread")),
                 descriptors=len(run.trace.named("statedump_fd")))
