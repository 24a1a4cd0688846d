# SPDX-License-Identifier: GPL-2.0
"""What the outer pair shows when a call does not simply enter and return."""

from errno import EACCES, EAGAIN, EINTR, ENOSYS
from unittest.mock import ANY

import pytest

from harness import target
from harness.checks import ENTRY, EXIT, syscalls
from harness.truth import record, run_workload
from ports import SUFFIXES

ERESTARTSYS, ERESTARTNOHAND, ERESTART_RESTARTBLOCK = 512, 514, 516
END = ("exit_group", None)

# A str stands for that call's number, and SEEN for the caller's last result.
SEEN = object()
CASES = {
    "seccomp_errno": [("getpid", -EACCES), END],
    # These two undo the call, which puts its number in the result's register.
    "seccomp_trap": [("getpid", "getpid"), ("rt_sigreturn", SEEN), END],
    "seccomp_kill": [("getpid", "getpid")],
    "seccomp_kill_thread": [("getpid", None)],
    # It keeps the name that was asked for, and has sched_yield's result.
    "ptrace_number": [("getpid", 0), END],
    "ptrace_result": [("getpid", 42), END],
    "ptrace_sysemu": [("getpid", SEEN), END],
    "user_dispatch": [("rt_sigreturn", 44), END],
    "sigreturn_register": [("kill", 0), ("rt_sigreturn", SEEN), END],
    "restart": [("read", -ERESTARTSYS), ("write", 1), ("rt_sigreturn", "read"),
                ("read", 1), END],
    "interrupted": [("read", -ERESTARTSYS), ("write", 1),
                    ("rt_sigreturn", -EINTR), END],
    "restart_unhandled": [("read", -ERESTARTSYS), ("read", 1), END],
    "restart_block": [("futex", -ERESTART_RESTARTBLOCK),
                      ("restart_syscall", -EAGAIN), END],
}
# The ABIs that lack the kernel's feature.
LACKING = {"ptrace_sysemu": {"arm", "riscv64"},
           "user_dispatch": {"arm", "arm64", "ppc64"}}


@pytest.fixture(scope="module",
                params=[f"pair_cases{suffix}" for suffix in SUFFIXES])
def run(request, module_guest):
    return record(module_guest, request.param)


def tid_of(run, case, role="main"):
    return run.truth.one("thread", case=case, role=role).tid


def calls_of(run, case, role="main"):
    calls = syscalls(run.trace.of(tid_of(run, case, role)))
    return calls[calls.index(("getppid", ANY)) + 1:]


def result_of(run, case):
    return run.truth.one("result", case=case).ret


@pytest.mark.parametrize("case", CASES)
def test_each_case_follows_its_rule(run, case):
    program = run.truth.one("program")
    if program.abi in LACKING.get(case, ()):
        pytest.skip(f"Linux has no {case} for {program.abi}")
    values = vars(program) | {SEEN: result_of(run, case)}
    if program.abi == "i386":
        # Its sigreturn restores 32 bits of a register that has 64.
        values[-EINTR] = -EINTR % (1 << 32)
    elif program.abi == "s390x":
        # There, the kernel goes on to overwrite what seccomp put back.
        values["getpid"] = -ENOSYS
    elif program.abi == "ppc64":
        # The registers that sigreturn restores still have the error bit.
        values["read"] = -program.read
    assert calls_of(run, case) == [(name, values.get(ret, ret))
                                   for name, ret in CASES[case]]


def test_a_number_that_is_no_call_is_kept(run):
    assert calls_of(run, "invalid_numbers") == [
        *((fact.number, -ENOSYS) for fact in run.truth["invalid"]), END]


def test_a_number_wider_than_32_bits_is_shown_as_the_kernel_took_it(run):
    ret = result_of(run, "wide_number")
    assert ret in (tid_of(run, "wide_number"), -ENOSYS)
    assert calls_of(run, "wide_number") == [
        ("getpid" if ret > 0 else -1, ret), END]


def test_raw_arguments_are_not_in_the_default_set(run):
    assert not run.trace.named("syscall_args")


def test_ptrace_stops_lie_inside_the_pair(run):
    events = run.trace.of(tid_of(run, "ptrace_result")).named(ENTRY, EXIT)
    entry, leave = events[-3:-1]
    first, second = run.truth["stop"]
    assert entry.time < first.time < second.time < leave.time


def test_a_new_child_starts_with_a_lone_exit(run):
    (fork, forked), (vfork, vforked), end = calls_of(run, "first_return")
    assert (fork, end) == ("clone3", END) and vfork in ("vfork", "clone")
    for child in forked, vforked:
        assert syscalls(run.trace.of(child)) == [(None, 0), END]
    thread = tid_of(run, "exit_group", "other")
    assert syscalls(run.trace.of(thread))[0] == (None, 0)


def test_exit_group_has_no_exit_but_ends_the_other_threads_calls(run):
    assert calls_of(run, "exit_group") == [END]
    assert calls_of(run, "exit_group", "other") == [
        ("gettid", ANY), ("ppoll", -ERESTARTNOHAND)]


def test_an_exec_from_a_second_thread_returns_under_the_pid(run):
    case = "exec_in_thread"
    assert calls_of(run, case, "other") == [("execve", None)]
    calls = calls_of(run, case)
    assert calls[:2] == [("ppoll", -ERESTARTNOHAND), (None, 0)]
    assert calls[-1] == END
    executed, = run.trace.of(tid_of(run, case)).named("sched_process_exec")
    assert executed["old_tid"] == tid_of(run, case, "other")


def test_tracing_changes_no_callers_result(run, module_guest):
    abi = run.truth.one("program").abi
    untraced = run_workload(
        module_guest, "pair_cases32" if abi == target.compat else "pair_cases")
    # That one's is a pid.
    traced, plain = ({fact.case: fact.ret for fact in each.truth["result"]
                      if fact.case != "wide_number"}
                     for each in (run, untraced))
    assert traced == plain
