# SPDX-License-Identifier: GPL-2.0
"""The time of day is stepped while sessions run."""

import json
import re

import pytest

from harness import run_host
from harness.recording import environment

STEPS = {"forward": 3 * 3600, "back": -2 * 86400}


@pytest.fixture(scope="module", params=STEPS.values(), ids=STEPS)
def stepped(request, module_boot, module_scratch):
    """The step, and a directory of traces. A mark's text ends with the time that date gave."""
    directory = module_scratch / f"step{request.param}"
    module_boot().check(f"""
        mkdir {directory}; cd {directory}
        lttctl start flight -o flight -e ltt_mark --flight
        lttctl start chunks -o chunks -e ltt_mark --rotate-size 1M --flush-interval 0
        lttctl start plain -o plain -e ltt_mark
        lttctl mark before $(date +%s); lttctl snapshot flight -o early
        date -s @$(($(date +%s) + {request.param}))
        until [ -e chunks/chunk-000002 ]; do sleep 0.1; done
        lttctl mark after $(date +%s); lttctl snapshot flight -o late
        for name in flight chunks plain; do
            lttctl enable $name fs_mkdir; lttctl stop $name
        done""")
    return request.param, directory


def errors(trace):
    """By how many minutes babeltrace2 misdates each mark."""
    shown = run_host("babeltrace2", "--clock-seconds", trace).check().stdout
    return {name: round((float(time) - int(truth)) / 60) for time, name, truth in
            re.findall(r'^\[([\d.]+)\].* text = "(\w+) (\d+)"', shown, re.MULTILINE)}


def test_snapshots_and_chunks_date_later_events_rightly(stepped):
    step, directory = stepped
    assert errors(directory / "early") == {"before": 0}
    for name in "late", "flight":
        assert errors(directory / name) == {"before": step // 60, "after": 0}
    assert errors(directory / "chunks") == {"before": 0, "after": 0}
    assert errors(directory / "plain") == {"before": 0, "after": -step // 60}


@pytest.mark.parametrize("name", ["late", "flight", "plain", "chunks/chunk-000001"])
def test_a_trace_tells_of_a_step_within_it(stepped, name):
    step, directory = stepped
    assert environment(directory / name)["clock_step"] / 1e9 == pytest.approx(step, abs=30)
    for other in "early", "chunks/chunk-000002":
        assert "clock_step" not in environment(directory / other)


@pytest.mark.parametrize("name", ["late", "chunks", "plain"])
def test_reports_keep_order_and_durations_and_note_the_step(stepped, name):
    step, directory = stepped
    log = json.loads(run_host("lttreport", "info", "--json", directory / name).check().stdout)
    assert log["events"] == 2 and log["duration_ns"] < 600e9
    moved, = re.findall(r"time of day moved by (\S+) s", " ".join(log["notes"]))
    assert float(moved) == pytest.approx(step, abs=30)
