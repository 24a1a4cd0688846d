# SPDX-License-Identifier: GPL-2.0
"""Who a process is and why it died, against /proc and the program's own account."""

import pytest

from harness import target
from harness.truth import record
from reports import having, one, report


@pytest.fixture(scope="module")
def run(module_guest):
    return record(module_guest, "new_identities")


@pytest.fixture(scope="module")
def processes(run):
    return report("procs", run.directory / "trace")["processes"]


@pytest.fixture(scope="module")
def log(run):
    return report("log", run.directory / "trace")["log"]


def test_a_process_has_its_last_credentials(run, processes, log):
    assert one(processes, comm="copy", **vars(run.truth.one("execed")))["cgroup"] == "/"
    changes = having(log, kind="credentials", pid=run.truth.steps("credentials")[0].pid)
    assert changes[0]["args"] == "now gid=1, egid=2, sgid=3, fsgid=2"
    assert changes[2]["args"].startswith("now uid=54321, euid=5, suid=6, fsuid=5")


def test_an_id_in_another_namespace_is_shown_with_the_global_one(run, processes, log):
    first = one(processes, pid=run.truth.one("contained").pid, vpid=1)
    assert {f"{kind}_ns": number for kind, number in first["namespaces"].items()} == {
        key: number for key, number in vars(run.truth.one("inside")).items() if number}
    second = one(processes, ppid=first["pid"], vpid=2, signal="SIGTERM")
    kill = one(log, pid=first["pid"], name="kill")
    assert kill["args"] == f"2<pid {second['pid']}>, SIGTERM"
    assert one(log, pid=first["pid"], name="wait4", ret=2)["ret_global_pid"] == second["pid"]


def test_only_a_fault_has_an_address(run, processes):
    fault = run.truth.one("fault")
    one(processes, pid=fault.pid, fault_address=fault.address,
        status=f"SIGSEGV from the kernel, at address {fault.address:#x}")
    one(processes, pid=run.truth.one("killed").pid, signal="SIGSEGV", fault_address=None)


def test_mounts_and_roots_are_in_the_log(run, log):
    mine = having(log, pid=run.truth.steps("root")[0].pid)
    assert having(mine, name="mount")[1]["args"].startswith('"jail", "jail"</tmp/')
    assert "of tmpfs" in one(mine, kind="mount")["args"]
    assert [line["args"].split("/work/")[1] for line in having(mine, kind="root")] == [
        'jail"', 'jail/deep"']


@target.needs(target.arch == "x86_64", "is built without memory cgroups")
def test_an_oom_kill_is_told_from_another_kill(boot, scratch):
    boot().check("""
        echo +memory >/sys/fs/cgroup/cgroup.subtree_control
        mkdir /sys/fs/cgroup/small; echo 8M >/sys/fs/cgroup/small/memory.max
        lttctl record -o trace -- sh -c '
            (echo 0 >/sys/fs/cgroup/small/cgroup.procs; exec tail /dev/zero)
            sh -c "kill -9 \\$\\$"; :'
        grep -qx 'oom_kill 1' /sys/fs/cgroup/small/memory.events""")
    killed = having(report("procs", scratch / "trace")["processes"], signal="SIGKILL")
    assert [(row["comm"], row["oom_killed"], row["cgroup"]) for row in killed] == [
        ("tail", True, "/small"), ("sh", False, "/")]
    assert killed[0]["status"] == "SIGKILL from the kernel's OOM killer"


def test_the_start_of_the_session_is_not_charged_to_the_command(guest, scratch):
    guest.check("PATH=/no/such/place:$PATH lttctl record -o trace -- registers")
    trace = scratch / "trace"
    log = report("log", trace)["log"]
    execve = one(log, name="execve")
    release = [line for line in having(log, comm="lttctl", name="write", ret=1)
               if line["time_ns"] < execve["time_ns"]][-1]
    assert having(log, pid=execve["pid"])[0] == execve
    command = one(report("time", trace)["threads"], tid=execve["tid"])
    assert command["begin_ns"] >= release["time_ns"]
    assert not any("/no/such" in path for path in report("files", trace)["not_found"])
