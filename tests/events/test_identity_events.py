# SPDX-License-Identifier: GPL-2.0
"""Credentials, namespaces, roots, faults, OOM kills and modules, against /proc."""

import signal

import pytest

from harness import read_trace, target
from harness.checks import assert_event, covers, symbol
from harness.stock import build_nmi_module
from harness.truth import record


@pytest.fixture(scope="module", params=["", "--syscalls getppid"], ids=["bundled", "filtered"])
def run(module_guest, request):
    return record(module_guest, "new_identities", request.param)


def check(run, topic, name):
    for step in run.truth.steps(topic):
        events = run.during(step).of(step.tid).named(name)
        assert len(events) == len(step.expected), f"line {step.line}: {events}"
        for event, (_, fields) in zip(events, step.expected):
            assert_event(event, **fields)


@covers("task_credentials")
def test_a_change_of_ids_or_capabilities(run):
    check(run, "credentials", "task_credentials")


@covers("exec_credentials")
def test_a_setuid_program(run):
    wanted = vars(run.truth.one("execed")).copy()
    event, = run.trace.of(wanted.pop("pid")).named("exec_credentials")
    assert (wanted["uid"], wanted["euid"], wanted["egid"]) == (9, 77, 78)
    assert_event(event, **wanted)


@covers("task_namespaces")
def test_namespaces_by_unshare_setns_and_clone(run):
    check(run, "namespaces", "task_namespaces")
    event, = run.trace.of(run.truth.one("contained").pid).named("task_namespaces")
    assert_event(event, **vars(run.truth.one("inside")))


@covers("task_root")
def test_a_change_of_root(run):
    check(run, "root", "task_root")


@covers("signal_fault")
def test_only_a_real_fault_has_an_address(run):
    fault = run.truth.one("fault")
    event, = run.trace.named("signal_fault")
    assert event.tid == fault.pid
    assert_event(event, sig=signal.SIGSEGV, address=fault.address,
                 ip=symbol("new_identities", "crash_at"))


@target.needs(target.arch == "x86_64", "is built without memory cgroups")
@covers("oom_victim")
def test_the_oom_killer_names_its_victim(boot, scratch):
    pid, counted = boot().check("""
        echo +memory >/sys/fs/cgroup/cgroup.subtree_control
        mkdir /sys/fs/cgroup/small; echo 8M >/sys/fs/cgroup/small/memory.max
        lttctl record -o trace -e 'oom_*' -- sh -c '
            echo $$; echo 0 >/sys/fs/cgroup/small/cgroup.procs; exec tail /dev/zero' || :
        sed -n 's/^oom_kill //p' /sys/fs/cgroup/small/memory.events""").stdout.split()
    event, = read_trace(scratch / "trace")
    assert counted == "1"
    assert_event(event, tid=int(pid))


@target.needs_nmi_module()
@covers("module_load")
def test_a_module_is_loaded(boot, scratch):
    load = build_nmi_module(scratch) if target.stock else "modprobe ltt_nmi_test"
    listed = boot().check(f"""
        lttctl record -o trace -e module_load -- {load}
        head -n 1 /proc/modules""").stdout.split()
    event, = read_trace(scratch / "trace")
    assert_event(event, name=listed[0].encode())
