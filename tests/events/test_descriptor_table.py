# SPDX-License-Identifier: GPL-2.0
"""The descriptor tables that a reader rebuilds are those in /proc."""

import collections

import pytest

from harness.truth import record

CLONE_FILES = 0x400
CLOSE_RANGE_UNSHARE, CLOSE_RANGE_CLOEXEC = 2, 4


class Tables:
    """Each thread's table, by the rules of the trace format."""

    def __init__(self):
        self.of = collections.defaultdict(dict)

    def add(self, tid, event):
        self.of[tid][event["fd"]] = b"%d %s" % (event["ino"], event["filename"])

    def statedump_thread(self, event):
        if event["files_tid"]:
            self.of[event["tid"]] = self.of[event["files_tid"]]

    def statedump_fd(self, event):
        self.add(event["tid"], event)

    def fs_fd_install(self, event):
        self.add(event.tid, event)

    def fs_close(self, event):
        if not event["ret"]:
            self.of[event.tid].pop(event["fd"], None)

    def fs_close_range(self, event):
        table = self.of[event.tid]
        flags = event["flags"] & (CLOSE_RANGE_UNSHARE | CLOSE_RANGE_CLOEXEC)
        if flags == CLOSE_RANGE_UNSHARE:
            for fd in list(table):
                if event["first"] <= fd <= event["last"]:
                    del table[fd]

    def fs_unshare(self, event):
        if event["files"]:
            self.of[event.tid] = dict(self.of[event.tid])

    def sched_process_fork(self, event):
        table = self.of[event["parent_tid"]]
        shared = event["clone_flags"] & CLONE_FILES
        self.of[event["child_tid"]] = table if shared else dict(table)

    def sched_process_exec(self, event):
        self.of[event["tid"]] = self.of[event["old_tid"]]


@pytest.mark.parametrize("seed", [1, 2026])
def test_the_rebuilt_table_equals_proc(guest, seed):
    followed = [name for name in vars(Tables) if "_" in name and name[0] != "_"]
    run = record(guest, f"fd_shuffle {seed} 7</dev/zero",
                 f"--events sched_switch,{','.join(followed)}")
    assert {event.name for event in run.trace} >= set(followed)
    assert len({fact.tid for fact in run.truth["table"]}) > 10

    tables, since = Tables(), 0
    for fact in run.truth["table"]:
        for event in run.between(since, fact.time).named(*followed):
            getattr(tables, event.name)(event)
        since = fact.time + 1
        assert tables.of[fact.tid] == {
            int(key[2:]): file for key, file in vars(fact).items()
            if key.startswith("fd")}, f"thread {fact.tid} at {fact.time}"
