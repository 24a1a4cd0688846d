# SPDX-License-Identifier: GPL-2.0
"""For any range, the page's tables and flame graphs are those of the commands.

LTT_RANGES=N in the environment tries more ranges.
"""

import functools
import json
import os
import random
from collections import Counter

import pytest

from forge import EPOCH, Forge
from forge_lttng import LttngForge
from harness import target
from pages import make_page
from reports import having, report
from simulated_traces import ltt_trace, record
from simulation import Simulation
from story import MS, US, write_story

RANGES = int(os.environ.get("LTT_RANGES", 3))
SETS = ["read", "written", "removed", "attributes_changed", "not_found"]

# For each command, the page's name for each table in its JSON.
TABLES = {
    "time": {name: name for name in ("threads", "processes", "cgroups", "cpus")},
    "syscalls": {"syscalls": "syscalls"},
    "procs": {"procs": "processes"},
    "stalls": {name: name for name in ("slowest", "waits", "blocked", "loops")},
    "files": {"files": "files"},
    "profile": {"flame": "stacks", "functions": "functions"},
    "profile --off-cpu": {"off_flame": "stacks", "off_functions": "functions"},
}
USUAL = ["time", "syscalls", "procs", "stalls", "files"]
# The page works these out from other columns.
DERIVED = {"command", "self_ns_share", "total_ns_share"}


@functools.cache
def printed(command, trace, *options):
    return report(*command.split()[:1], trace, *command.split()[1:], "--top=0", *options)


def as_in_page(row, origin):
    row = dict(row)
    if "begin_ns" in row:
        seen = row.get("entry_seen", True) and row.get("forked", True)
        row["begin_ns"] = row["begin_ns"] - origin if seen else None
    if "errors_by_name" in row:
        row["errors_by_name"] = ", ".join(f"{name} {count:,}"
                                          for name, count in row["errors_by_name"].items())
    return row


def assert_same_rows(shown, wanted, without, where):
    keys = sorted(shown[0].keys() - DERIVED - without if shown else wanted[0] if wanted else [])
    ours, theirs = (Counter(json.dumps({key: row[key] for key in keys}) for row in rows)
                    for rows in (shown, wanted))
    assert (list(ours - theirs)[:3], list(theirs - ours)[:3]) == ([], []), where


def compare(viewer, trace, ranges, commands=USUAL, options=(), without=frozenset()):
    """In the whole page and in each range. Returns the names of the tables that had rows."""
    viewer.open(make_page(trace, *options))
    origin, filled = printed("info", trace)["begin_ns"], set()
    for bounds in None, *ranges:
        window = [f"--begin={bounds[0]}ns", f"--end={bounds[1]}ns"] if bounds else []
        viewer.follow(f"location.hash = 'idle=1&range={'-'.join(map(str, bounds or []))}'")
        tables = viewer.tables(*(name for command in commands for name in TABLES[command]), *SETS)
        filled |= {name for name, rows in tables.items() if rows}
        for command in commands:
            result = printed(command, trace, *options, *window)
            for name, key in TABLES[command].items():
                assert_same_rows(tables[name], [as_in_page(row, origin) for row in result[key]],
                                 without if bounds else set(), (name, bounds))
            for name in SETS if command == "files" else []:
                assert {":".join(filter(None, [row.get("host"), row["path"]]))
                        for row in tables[name]} == set(result[name]), (name, bounds)
    return filled


def some_ranges(trace):
    dice, info = random.Random(1), printed("info", trace)
    return [sorted(dice.sample(range(info["end_ns"] - info["begin_ns"]), 2))
            for _ in range(RANGES)]


@pytest.fixture(scope="module")
def story(module_scratch):
    return write_story(module_scratch / "story")


def test_ranges_that_cut_through_sleeps_locks_and_loops(viewer, story):
    ranges = [(11 * MS, 11_500 * US), (50 * MS, 101 * MS), (101 * MS, 305 * MS),
              (100 * MS, 103 * MS), (120 * MS, 345 * MS), (301_003 * US, 301_008 * US),
              (330 * MS, 750 * MS), *some_ranges(story)]
    assert compare(viewer, story, ranges) >= {
        *TABLES["time"], *TABLES["stalls"], "syscalls", "procs", "files", "read", "written",
        "not_found"}


def test_a_page_that_is_filtered(viewer, story):
    assert compare(viewer, story, [(302 * MS, 750 * MS)], options=["--comm=dd", "--comm=server"])


@pytest.fixture(scope="module")
def simulations(module_scratch):
    def machine(seed, **keywords):
        return Simulation(random.Random(seed), 2500, **keywords)

    dice, top = random.Random(1), module_scratch
    ltt_trace(machine(1), dice, top / "lost-events", "events")
    ltt_trace(machine(2, stock=True), dice, top / "stock-lost-packets", "packets")
    record(machine(3, kernel_threads=False), dice, LttngForge(), "packets").write(top / "lttng")
    record(machine(4), dice, Forge(hostname="web"), "events").write(top / "hosts/web")
    write_story(top / "hosts/app", hostname="app", session_uuid="app", epoch=EPOCH + 2 * MS)
    return top


@pytest.mark.parametrize("name", ["lost-events", "stock-lost-packets", "lttng", "hosts"])
def test_random_machines(viewer, simulations, name):
    trace = simulations / name
    commands = [command for command in USUAL if (name, command) != ("lttng", "files")]
    ranges = some_ranges(trace) + [(MS, 4 * MS)]
    assert compare(viewer, trace, ranges, commands) >= {"threads", "cpus", "syscalls", "slowest"}


@pytest.mark.host_side
@target.needs_host("flock")
def test_a_recording(viewer, recording):
    """In a window, the command may not have seen an earlier waiter take over a lock."""
    filled = compare(viewer, recording, some_ranges(recording), TABLES, without={"waits_on"})
    assert filled >= {"cgroups", "files", *SETS, "flame", "off_flame", "off_functions"}


@pytest.mark.host_side
@target.needs_host("flock")
def test_the_flame_graph_has_each_frame_at_its_width(viewer, recording):
    length = printed("info", recording)["duration_ns"]
    begin, end = length // 10, length * 9 // 10
    frames = Counter()
    for stack in printed("profile --off-cpu", recording, f"--begin={begin}ns",
                         f"--end={end}ns")["stacks"]:
        labels = "all", stack["comm"], *stack["frames"]
        for depth in range(len(labels)):
            frames[labels[:depth + 1]] += stack["time_ns"]
    whole = frames["all",]

    def drawn():
        return viewer.each(".flame button", """[element.offsetTop / 18, element.textContent,
            Number(element.dataset.ns), parseFloat(element.style.width)]""")

    viewer.open(make_page(recording), f"range={begin}-{end}&table=off_flame")
    assert sorted(tuple(frame[:3]) for frame in drawn()) == sorted(
        (len(path) - 1, path[-1], time) for path, time in frames.items() if time / whole >= 0.001)
    assert all(width == pytest.approx(100 * time / whole, abs=0.01) for *_, time, width in drawn())

    viewer.press("j", "j", "Enter")
    name = viewer.fragment()["frame"]
    assert [frame for frame in drawn() if frame[0] == 1] == [[1, name, frames["all", name], 100]]
    viewer.press("Escape")
    assert "frame" not in viewer.fragment()


@pytest.mark.host_side
@target.needs_host("flock")
def test_each_call_is_as_in_the_log_and_the_path_as_in_its_command(viewer, recording):
    origin, log = printed("info", recording)["begin_ns"], report("log", recording, "-k")["log"]
    calls = [line for line in having(log, kind="call") if line["elapsed_ns"] is not None]
    viewer.open(make_page(recording))
    tables = viewer.tables("calls", "steps")
    keys = "tid", "comm", "name", "args", "elapsed_ns"
    assert len(calls) > 600
    assert not (Counter((line["time_ns"] - origin, *map(line.get, keys)) for line in calls)
                - Counter((row["begin_ns"], *map(row.get, keys)) for row in tables["calls"]))

    keys = "time_ns", "tid", "state", "call"
    assert [(row["begin_ns"] + origin, *map(row.get, keys)) for row in tables["steps"]] == [
        (row["begin_ns"], *map(row.get, keys))
        for row in printed("critical-path", recording)["steps"]]

    waiter = having(calls, name="flock")[-1]
    viewer.press("/", f'"{waiter["tid"]}" LOCK_EX', "Enter")
    facts = viewer.details()
    assert (facts["Arguments"], facts["File"]) == (waiter["args"], "/tmp/viewer/lock")
    assert facts["Stack"].splitlines() == waiter["stack"]
    assert facts["Waited on"].startswith("file lock, taken by flock")
