# SPDX-License-Identifier: GPL-2.0
"""What the outer pair shows when a call does not simply enter and return."""

from errno import EACCES, EINTR, ENOSYS
from unittest.mock import ANY

import pytest

from harness.checks import ENTRY, EXIT, syscalls
from harness.truth import record

ERESTARTSYS, ERESTARTNOHAND, ERESTART_RESTARTBLOCK = 512, 514, 516
READ, GETUID = 0, 102
END = ("exit_group", None)

CASES = {
    "seccomp_errno": [("getuid", -EACCES), END],
    # These two put the call's number back in the result's register.
    "seccomp_trap": [("getuid", GETUID), ("rt_sigreturn", GETUID), END],
    "seccomp_kill": [("getuid", GETUID)],
    "seccomp_kill_thread": [("getuid", None)],
    "ptrace_result": [("getuid", 42), END],
    "ptrace_sysemu": [("getuid", 43), END],
    "user_dispatch": [("rt_sigreturn", 44), END],
    "sigreturn_register": [("rt_sigreturn", -0x123456789abc), END],
    "restart": [("read", -ERESTARTSYS), ("write", 1), ("rt_sigreturn", READ),
                ("read", 1), END],
    "interrupted": [("read", -ERESTARTSYS), ("write", 1),
                    ("rt_sigreturn", -EINTR), END],
    "restart_block": [("poll", -ERESTART_RESTARTBLOCK),
                      ("restart_syscall", 1), END],
    "invalid_numbers": [
        *((number, -ENOSYS)
          for number in (400, 65535, 65536, 0x3fffffff, -1, -1 << 31)),
        ("getuid", 0), END],
}


@pytest.fixture(scope="module")
def run(module_guest):
    return record(module_guest, "pair_cases")


def tid_of(run, case, role="main"):
    return run.truth.one("thread", case=case, role=role).tid


def calls_of(run, case, role="main"):
    calls = syscalls(run.trace.of(tid_of(run, case, role)))
    return calls[calls.index(("getpgrp", ANY)) + 1:]


@pytest.mark.parametrize("case", CASES)
def test_each_case_follows_its_rule(run, case):
    assert calls_of(run, case) == CASES[case]


def test_raw_arguments_are_not_in_the_default_set(run):
    assert not run.trace.named("syscall_args")


def test_a_call_rewritten_by_ptrace_keeps_the_name_asked_for(run):
    tid = tid_of(run, "ptrace_number")
    assert calls_of(run, "ptrace_number") == [("getuid", tid), END]


def test_ptrace_stops_lie_inside_the_pair(run):
    events = run.trace.of(tid_of(run, "ptrace_result")).named(ENTRY, EXIT)
    entry, leave = events[-3:-1]
    first, second = run.truth["stop"]
    assert entry.time < first.time < second.time < leave.time


def test_a_new_child_starts_with_a_lone_exit(run):
    (fork, forked), (vfork, vforked), end = calls_of(run, "first_return")
    assert (fork, vfork, end) == ("fork", "vfork", END)
    for child in forked, vforked:
        assert syscalls(run.trace.of(child)) == [(None, 0), END]
    thread = tid_of(run, "exit_group", "other")
    assert syscalls(run.trace.of(thread))[0] == (None, 0)


def test_exit_group_has_no_exit_but_ends_the_other_threads_calls(run):
    assert calls_of(run, "exit_group") == [END]
    assert calls_of(run, "exit_group", "other") == [
        ("gettid", ANY), ("pause", -ERESTARTNOHAND)]


def test_an_exec_from_a_second_thread_returns_under_the_pid(run):
    case = "exec_in_thread"
    assert calls_of(run, case, "other") == [("execve", None)]
    calls = calls_of(run, case)
    assert calls[:2] == [("pause", -ERESTARTNOHAND), (None, 0)]
    assert calls[-1] == END
    executed, = run.trace.of(tid_of(run, case)).named("sched_process_exec")
    assert executed["old_tid"] == tid_of(run, case, "other")
