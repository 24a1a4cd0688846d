# SPDX-License-Identifier: GPL-2.0
"""lttreport diff."""

import pytest

from forge import RUNNING, SLEEPING, Forge
from harness import target
from reports import having, one, refusal, report, text

ROWS = 3000


@target.needs_host("sqlite3")
def test_a_planted_regression_is_the_first_row(guest, scratch):
    """The inserts lose their transaction, and a lookup its index. An idler sleeps all along."""
    for name, begin, end, index in [("good", "BEGIN;", "COMMIT;", "PRIMARY KEY"),
                                    ("commits", "", "", "PRIMARY KEY"),
                                    ("scans", "BEGIN;", "COMMIT;", "")]:
        (scratch / f"{name}.sql").write_text(
            f"PRAGMA automatic_index = OFF; CREATE TABLE t (a INTEGER {index}); {begin}\n"
            + "".join(f"INSERT INTO t VALUES ({row});" for row in range(ROWS))
            + f"{end} SELECT count(*) FROM t x, t y WHERE x.a = y.a;\n")
    guest.check("""
        cp *.sql /tmp; sqlite3 :memory: 'SELECT 1'
        /usr/bin/python3 -c 'import time; open("idle", "w")\nwhile 1: time.sleep(0.05)' &
        until [ -e idle ]; do sleep 0.1; done
        for name in good commits scans; do
            rm -rf /tmp/db /tmp/t
            lttctl record -o /tmp/t --subbufs 32 -- sh -c "sqlite3 /tmp/db </tmp/$name.sql; :"
            cp -r /tmp/t $name
        done""")
    commits = report("diff", scratch / "commits", scratch / "good")
    assert commits["programs"][0]["program"] == "sqlite3"
    # Each transaction deletes its journal.
    assert one(commits["calls"], program="sqlite3", name="unlink")["change"] == ROWS - 1
    assert commits["bytes"][0]["path"].startswith("/tmp/db")
    scans = report("diff", scratch / "scans", scratch / "good")["programs"][0]
    assert (scans["program"], scans["name"]) == ("sqlite3", "user") and scans["change_ns"] > 0


def run(directory, tid, writing, piping, failures, **env):
    """A program writes a file, reads a pipe and fails to open a name."""
    forge = Forge(**env)
    packet = forge.packet(0, 0, 1_000_000, tid=tid)
    packet.add(0, "task_rename", tid=tid, old_comm="app", new_comm="app")
    now = 10
    for fd, (call, name, mode, blocked) in enumerate([
            ("write", "/data", 0o100644, writing), ("read", f"pipe:[{tid}]", 0o010600, piping)]):
        packet.enter(now, "openat").add(now, "fs_fd_install", fd=fd, filename=name, mode=mode,
                                        dev=1, ino=fd + 1).leave(now, fd)
        packet.enter(now, call).add(now, "sched_switch", prev_comm="app", prev_tid=tid,
                                    prev_pid=tid, prev_state=SLEEPING, next_tid=0)
        now += blocked
        packet.wake(now, tid).add(now, "sched_switch", prev_tid=0, prev_state=RUNNING,
                                  next_comm="app", next_tid=tid, next_pid=tid)
        packet.add(now, f"fs_{call}", fd=fd, dev=1, ino=fd + 1, ret=blocked).leave(now, blocked)
    for _ in range(failures):
        packet.enter(now, "openat").leave(now, -2)
    packet.end = now + 100
    return forge.write(directory)


@pytest.fixture
def pair(scratch):
    return run(scratch / "before", 5, 1000, 1000, 1), run(scratch / "after", 9, 4000, 90_000, 3)


def test_a_programs_own_time_is_told_from_its_waits(pair):
    diff = report("diff", pair[1], pair[0])
    assert diff["changes"] == [{
        "program": "app", "name": "write", "before_ns": 1000, "after_ns": 4000, "change_ns": 3000,
        "calls_before": 1, "calls_after": 1, "path": "/data"}]
    assert diff["programs"] == [{"program": "app", "before_ns": 1110, "after_ns": 4110,
                                 "change_ns": 3000, "name": "write", "path": "/data"}]
    assert one(diff["waits"], name="read")["change_ns"] == 89_000
    assert one(diff["errors"]) == {"program": "app", "name": "openat ENOENT", "before": 1,
                                   "after": 3, "change": 2}
    assert [(row["path"], row["change_bytes"]) for row in diff["bytes"]] == [
        ("pipe", 89_000), ("/data", 3000)]
    assert one(report("diff", *pair)["changes"])["change_ns"] == -3000
    assert "+3.00us" in text("diff", pair[1], pair[0])


def test_a_trace_does_not_differ_from_itself(errands):
    diff = report("diff", errands.trace, errands.trace)
    assert not any(diff[key] for key in ("changes", "waits", "states", "calls", "errors", "files"))


def test_only_the_programs_that_are_asked_for(pair):
    assert not having(report("diff", *pair, "--comm=other")["changes"], program="app")


def test_traces_that_were_recorded_differently_get_a_note(pair, scratch):
    other = run(scratch / "other", 5, 1000, 1000, 1, filter_tasks=1)
    assert "different events or filters" in text("diff", other, pair[0])
    assert "needs two traces" in refusal("diff", other, status=2)
