# SPDX-License-Identifier: GPL-2.0
"""Processes and their names, as the reports tell them."""

import os
import re
from types import SimpleNamespace

import pytest

from reports import having, one, report, text

NAMES = [b"odd\xff", rb"odd\xff", rb"odd\x5cxff", b"odd\\\xff", rb"odd\x2d", b"odd\\", rb"odd\x"]


@pytest.fixture(scope="module")
def run(module_guest, module_scratch):
    (module_scratch / "names").write_bytes(b"".join(b"/tmp/" + name + b"\0" for name in NAMES))
    printed = module_guest.check("""lttctl record -o trace -- sh -c '
        worker_crash; xargs -0 $(which touch) <names; rm /tmp/odd*
        env true; env true $(seq 1000000 1009000); :'""").stdout
    cores = {int(pid): core == "1" for pid, core in map(str.split, printed.splitlines())}
    return SimpleNamespace(trace=module_scratch / "trace", cores=cores)


def test_a_core_is_told_whichever_thread_dumped_it(run):
    assert set(run.cores.values()) == {True, False}
    crashed = having(report("procs", run.trace)["processes"], signal="SIGSEGV")
    assert {row["pid"]: row["status"].endswith(", core") for row in crashed} == run.cores
    assert any("core dump" in note for note in report("files", run.trace)["notes"])


def test_a_process_is_selected_with_its_named_threads(run):
    failed = having(report("log", run.trace, "--failed", "--comm", "worker_crash")["log"],
                    path="/no/app.properties", comm="worker")
    assert {line["pid"] for line in failed} == set(run.cores)
    processes = report("time", run.trace, "--comm", "worker_crash")["processes"]
    assert [one(processes, pid=pid)["threads"] for pid in run.cores] == [4] * len(run.cores)


def test_a_threads_own_name_selects_only_that_thread(run):
    threads = report("time", run.trace, "--comm", "worker")["threads"]
    assert [thread["comm"] for thread in threads] == ["worker"] * len(run.cores)


def test_arguments_that_were_cut_are_marked(run):
    lines = text("procs", run.trace, "--comm", "true").splitlines()
    assert [line.endswith(" [truncated]") for line in lines if " true" in line] == [False, True]


def test_json_gives_back_the_bytes_of_each_name(run):
    paths = [path for path in report("files", run.trace)["written"] if "/odd" in path]
    decoded = [re.sub(rb"\\x(5c|[89a-f][0-9a-f])", lambda form: bytes([int(form[1], 16)]),
                      path.encode()) for path in paths]
    assert sorted(map(os.path.basename, decoded)) == sorted(NAMES)
    # As in the names of systemd's units.
    assert r"/tmp/odd\x2d" in paths


def test_the_logs_arguments_are_escaped_once(run):
    shown = text("log", run.trace, "--comm", "touch")
    lines = [line for line in report("log", run.trace, "--comm", "touch")["log"]
             if "/odd" in (line["path"] or "")]
    assert len(lines) >= len(NAMES)
    assert [line for line in lines if f"({line['args']})" not in shown] == []
