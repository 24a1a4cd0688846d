# SPDX-License-Identifier: GPL-2.0
"""Timestamps lie between a program's own readings of CLOCK_MONOTONIC."""

import json
from statistics import median

import pytest

from harness import run_host, target
from harness.truth import record


def record_readings(guest):
    # Nothing else may be written in a gap, not even the end of a packet.
    return record(guest, "clock_readings", "--events fs_close --flush-interval 0")


def margins(run, topic):
    """How long each event came after one reading, and before the next."""
    times = {event["fd"]: event.time for event in run.trace}
    for step in run.truth.steps(topic):
        (_, fields), = step.expected
        yield times[fields["fd"]] - step.begin, step.end - times[fields["fd"]]


@pytest.fixture(scope="module")
def run(module_guest):
    return record_readings(module_guest)


second_source = target.needs(target.arch == "x86_64", "has one clock source")


@pytest.mark.parametrize("topic", [
    "steady", "gaps", "slewed", "stepped",
    pytest.param("other_source", marks=second_source),
    pytest.param("source_restored", marks=second_source)])
def test_each_event_lies_between_the_readings_around_it(run, topic):
    assert min(map(min, margins(run, topic))) >= 0


@target.needs(target.arch == "x86_64" and target.flavour == "default",
              "takes too many instructions between the readings")
def test_the_error_is_under_a_microsecond(boot):
    # Where a nanosecond is an instruction, the readings lie that close.
    guest = boot("--icount")
    guest.check("""while grep -q early /sys/devices/system/clocksource/*/available_clocksource
                   do sleep 1; done""")
    run = record_readings(guest)
    for topic in ("steady", "slewed", "stepped"):
        after, before = zip(*margins(run, topic))
        assert min(after + before) >= 0
        assert median(after) < 1000 and median(before) < 1000


def test_the_longest_gap_really_had_no_event(run):
    times = [event.time for event in run.trace]
    assert max(b - a for a, b in zip(times, times[1:])) > 1 << 32


@second_source
def test_the_clock_source_to_leave_was_the_tsc(run):
    assert run.truth.one("source").name == b"tsc\n"


@second_source
@pytest.mark.parametrize("options", ["", "--context tid --uid 0"])
def test_a_session_that_starts_on_another_clock_says_so_and_is_whole(
        module_guest, module_scratch, options):
    name = f"slow{len(options)}"
    result = module_guest.check(f"""
        current=/sys/devices/system/clocksource/clocksource0/current_clocksource
        trap 'echo tsc >$current' EXIT
        echo acpi_pm >$current
        lttctl start -o {name} {options} >&2; produce -c 0 seek 20 >&2; lttctl stop >&2""")
    assert "the clock source acpi_pm cannot be read inline" in result.stderr
    log = run_host("lttreport", "log", "--json", "--comm", "produce", "-e", "lseek",
                   module_scratch / name).check().stdout
    assert [call["ret"] for call in json.loads(log)["log"]][-20:] == list(range(1, 21))
