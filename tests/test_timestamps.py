# SPDX-License-Identifier: GPL-2.0
"""Timestamps lie between a program's own readings of CLOCK_MONOTONIC."""

import pytest

from harness import target
from harness.truth import record


@pytest.fixture(scope="module")
def run(module_guest):
    # Nothing else may be written in a gap, not even the end of a packet.
    return record(module_guest, "clock_readings",
                  "--events fs_close --flush-interval 0")


second_source = target.needs(target.arch == "x86_64", "has one clock source")


@pytest.mark.parametrize("topic", [
    "steady", "gaps", "slewed", "stepped",
    pytest.param("other_source", marks=second_source),
    pytest.param("source_restored", marks=second_source)])
def test_each_event_lies_between_the_readings_around_it(run, topic):
    times = {event["fd"]: event.time for event in run.trace}
    for step in run.truth.steps(topic):
        (_, fields), = step.expected
        assert step.begin <= times[fields["fd"]] <= step.end


def test_the_longest_gap_really_had_no_event(run):
    times = [event.time for event in run.trace]
    assert max(b - a for a, b in zip(times, times[1:])) > 1 << 32


@second_source
def test_the_clock_source_to_leave_was_the_tsc(run):
    assert run.truth.one("source").name == b"tsc\n"
