# SPDX-License-Identifier: GPL-2.0
"""Several hosts at once, which use the same ids, CPUs, inodes and paths."""

import json
from xml.etree import ElementTree

import pytest

from forge import EPOCH, RUNNING, Forge
from forge_lttng import LttngForge
from harness import run_host
from reports import assert_adds_up, having, one, refusal, report, text, times


def work(forge, start, size):
    """Thread 7 forks, and writes `size` bytes in a call of that many ns."""
    (forge.packet(0, start, start + 1000).switch(start, 0, RUNNING, 7)
     .add(start + 5, "sched_process_fork", parent_tid=7, parent_pid=7,
          child_tid=8, child_pid=8, comm="t8")
     .add(start + 6, "fs_fd_install", fd=3, filename=f"/file{size}",
          mode=0o100644, dev=1, ino=2)
     .enter(start + 100, "write")
     .add(start + 101, "fs_write", fd=3, count=size, offset=0, dev=1, ino=2, ret=size)
     .leave(start + 100 + size, size))
    return forge


def by_ltt(name, start=0, size=10, **keywords):
    return work(Forge(hostname=name, session_uuid=f"{name} {size}", **keywords),
                start, size)


@pytest.fixture(scope="module")
def fleet(module_scratch):
    """As lttng-relayd leaves it, with a trace of ltt's put beside.

    By the time of day, db's trace begins first, and web's 50 ns later.
    """
    top = module_scratch / "fleet"
    by_ltt("web", 5050, 20).write(top / "web")
    session = top / "db/session-20270101-120000"
    work(LttngForge("db", epoch=EPOCH + 4000), 1000, 300).write(session / "kernel")
    LttngForge("db", "ust").write(session / "ust/uid/0/64-bit")
    return top


def test_each_host_has_the_times_that_it_has_alone(fleet):
    both = report("time", fleet)
    assert_adds_up(both)
    assert (both["begin_ns"], both["end_ns"]) == (5000, 6050)
    for host in "db", "web":
        alone = report("time", fleet / host)
        for table in "threads", "processes", "cgroups", "cpus":
            assert ([times(row) for row in having(both[table], host=host)]
                    == [times(row) for row in alone[table]])
    assert one(both["threads"], host="db", tid=7)["syscall_ns"] == 300


def test_calls_files_and_processes_are_kept_apart(fleet):
    def pairs(command, table, key):
        return [(row["host"], row[key]) for row in report(command, fleet)[table]]

    assert pairs("syscalls", "syscalls", "elapsed_ns") == [("db", 300), ("web", 20)]
    assert pairs("syscalls", "used", "syscalls") == [("db", ["write"]), ("web", ["write"])]
    for command, table in ("files", "files"), ("stalls", "slowest"):
        assert pairs(command, table, "path") == [("db", "/file300"), ("web", "/file20")]
    assert report("files", fleet)["written"] == ["db:/file300", "web:/file20"]
    assert len(report("stalls", fleet, "--top=1")["slowest"]) == 1

    processes = report("procs", fleet)["processes"]
    for child in having(processes, pid=8):
        assert one(processes, id=child["parent_id"], pid=7)["host"] == child["host"]
    info = report("info", fleet)
    assert [(host["host"], host["tracer_name"], host["events"]) for host in info["hosts"]] == [
        ("db", "lttng-modules", 6), ("web", "ltt", 6)]
    assert (info["events"], info["epoch_offset_ns"]) == (12, EPOCH)


def test_the_log_is_in_order_of_the_time_of_day(fleet):
    log = having(report("log", fleet)["log"], kind="call")
    assert [(line["host"], line["time_ns"]) for line in log] == [("web", 5150), ("db", 5100)]
    assert " db       7 t7: write(3</file300>, " in text("log", fleet)


@pytest.mark.parametrize("command", ["time", "syscalls", "files", "procs", "stalls", "info"])
def test_people_are_shown_the_host_only_if_there_are_several(fleet, command):
    lines = text(command, fleet).splitlines()
    assert {"HOST", "db", "web"} <= {line.split()[0] for line in lines if line}
    assert "HOST" not in text(command, fleet, "--host", "web")


def test_the_exports_keep_hosts_apart(fleet, scratch):
    events = json.loads(text("export", fleet, "--format=perfetto", "-o-"))["traceEvents"]
    names = {e["pid"]: e["args"]["name"] for e in having(events, name="process_name")}
    assert {"db: CPUs", "web: CPUs"} < set(names.values())
    writes = having(events, name="write")
    assert {(names[e["pid"]], e["ts"], e["dur"]) for e in writes} == {
        ("db: t7", 0.1, 0.3), ("web: t7", 0.15, 0.02)}
    assert len({e["tid"] for e in writes + having(events, cat="cpu")}) == 4

    tracks = ["db: CPU 0", "db: t7 7", "web: CPU 0", "web: t7 7"]
    picture = ElementTree.fromstring(text("export", fleet, "--format=svg", "-o-"))
    assert [e.text for e in picture.iter() if e.get("text-anchor") == "end"] == tracks

    text("export", fleet, "--format=lttng", "-o", scratch / "new")
    assert run_host("babeltrace2", scratch / "new").check().stderr == ""
    assert [(row["host"], row["elapsed_ns"])
            for row in report("syscalls", scratch / "new")["syscalls"]] == [
        ("db", 300), ("web", 20)]


def test_hosts_are_chosen_by_name_or_by_time(fleet):
    assert report("info", fleet, "--host=db")["tracer_name"] == "lttng-modules"
    assert "only of db, web" in refusal("time", fleet, "--host=mail")
    late = report("time", fleet, "--begin=-20ns")
    assert {cpu["host"] for cpu in late["cpus"]} == {"web"}
    assert "db: left out" in " ".join(late["notes"])


def test_traces_that_are_named_may_be_of_one_host(scratch):
    first, second = (by_ltt("clone", size=size).write(scratch / str(size))
                     for size in (10, 20))
    assert "name those to read" in refusal("time", scratch)
    rows = report("syscalls", second, first, second)["syscalls"]
    assert {(row["host"], row["count"], row["elapsed_ns"]) for row in rows} == {
        ("clone", 1, 10), ("clone#2", 1, 20)}
    assert "takes one trace" in refusal("repair", first, second, "-o", scratch / "new")


def test_a_flaw_is_told_with_its_host(scratch):
    by_ltt("a").write(scratch / "a")
    by_ltt("b", complete=0).write(scratch / "b")
    (by_ltt("c").write(scratch / "c") / "metadata").write_text("")
    done = run_host("lttreport", "info", "--json", scratch).check()
    assert f"{scratch}/c: its metadata file is empty; going on" in done.stderr
    assert "b: the trace is incomplete" in done.stderr
    assert json.loads(done.stdout)["complete"] is False


def test_a_hosts_name_is_only_text(scratch):
    for number, name in enumerate(["..", "../../out", r"\033[31m<b>"]):
        by_ltt(name).write(scratch / f"in/{number}")
    for command in "time", "log", "files":
        assert r"\x1b[31m<b>" in text(command, scratch / "in")
    assert "<b>" not in text("html", scratch / "in", "-o-")
    text("export", scratch / "in", "--format=lttng", "-o", scratch / "new")
    assert len(list(scratch.glob("new/*/kernel/metadata"))) == 3
    assert {path.name for path in scratch.iterdir()} == {"in", "new"}
