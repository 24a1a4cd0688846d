# SPDX-License-Identifier: GPL-2.0
"""A start with 3,000 blocked threads and 100,000 descriptors."""

import pytest

from harness.checks import EXIT
from harness.truth import run_workload


@pytest.fixture(scope="module")
def run(module_guest):
    # With the default buffers: the dump must not depend on their size.
    return run_workload(module_guest, f"""
        crowd "lttctl start -o $out/trace --events {EXIT},statedump_\\* \
               --context tid >&2" "lttctl stop >&2" """, timeout=900)


@pytest.fixture(scope="module")
def descriptors(run):
    prefix = b"tid = %d," % run.truth.one("table").pid
    return [event for event in run.trace.named("statedump_fd")
            if event.payload.startswith(prefix)]


def test_each_blocked_thread_has_its_exit(run):
    wanted = [(reader.tid, reader.size) for reader in run.truth["reader"]]
    assert len(wanted) == 3000
    exits = run.trace.named(EXIT).of(*dict(wanted))
    assert sorted((event.tid, event["ret"]) for event in exits) == sorted(wanted)


def test_the_dump_has_each_thread_and_its_syscall(run):
    pid = run.truth.one("table").pid
    readers = {reader.tid for reader in run.truth["reader"]}
    assert sorted(
        (event["tid"], event["pid"], event["files_tid"], event["syscall"])
        for event in run.trace.named("statedump_thread")
        if event["tid"] in readers
    ) == [(tid, pid, pid, b"read") for tid in sorted(readers)]


def test_the_dump_has_each_descriptor_once(run, descriptors):
    table, files = run.truth.one("table"), run.truth["file"]
    assert table.count == 100000
    dumped = [(fields["fd"], fields["filename"], fields["ino"])
              for fields in (event.fields for event in descriptors)]
    assert [entry for entry in dumped if entry[0] >= table.first] == [
        (table.first + i, files[i % len(files)].path, files[i % len(files)].ino)
        for i in range(table.count)]


def test_every_cpu_runs_other_threads_while_one_table_is_dumped(
        run, descriptors):
    meanwhile = run.between(descriptors[0].time, descriptors[-1].time)
    for ticker in run.truth["ticker"]:
        assert meanwhile.named(EXIT).of(ticker.tid)
