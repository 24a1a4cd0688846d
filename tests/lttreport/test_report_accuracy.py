# SPDX-License-Identifier: GPL-2.0
"""'time' against the truth, where a nanosecond is an instruction."""

import json

import pytest

from harness import target
from reports import assert_adds_up, having, one, report, times

PLAIN = "default", "stock"


@pytest.fixture(scope="module")
def phases(module_boot, module_scratch):
    """Each line that the program printed, with its thread's row for then."""
    # Or powerpc flushes a cache on its way in and out, outside the pair.
    guest = module_boot("--icount", "--cpus", "1", "--append", "mitigations=off")
    printed = guest.check(
        "lttctl record --subbuf-size 4M -o trace -- known_times").stdout
    lines = [json.loads(line) for line in printed.splitlines()]
    for line in lines:
        window = "--begin", f"@{line['begin']}", "--end", f"@{line['end']}"
        result = report("time", module_scratch / "trace", *window)
        raw = report("time", module_scratch / "trace", "--raw-times", *window)
        assert_adds_up(result)
        assert_adds_up(raw)
        line |= one(result["threads"], tid=line["tid"])
        line["raw_user_ns"] = one(raw["threads"], tid=line["tid"])["user_ns"]
        assert line["unknown_ns"] == result["lost"] == 0
    return lines


def assert_close(name, measured, truth, tolerance):
    """With pytest's -s, this also gives docs/time-accounting.md its figures."""
    print(f"\naccuracy of {name}: {measured / truth - 1:+.3%}")
    assert measured == pytest.approx(truth, rel=tolerance)


def test_user_time_in_short_bursts_is_near_the_truth(phases, flavour):
    bursts = one(phases, phase="bursts")
    # Interrupts are not corrected for, and their way into the kernel is longer on the others.
    tolerance = 0.005 if target.arch != "x86_64" else 0.0025 if target.stock else 0.002
    assert_close("user", bursts["user_ns"], bursts["instructions"],
                 tolerance if flavour in PLAIN else 0.05)
    assert bursts["raw_user_ns"] > max(bursts["user_ns"], bursts["instructions"])


def test_so_is_that_of_a_program_with_a_call_every_thousand_instructions(phases, flavour):
    chatter = one(phases, phase="chatter")
    # On POWER the bias of a call is not constant.
    tolerance = 0.05 if target.arch == "ppc64le" else 0.02
    assert_close("user between calls", chatter["user_ns"], chatter["instructions"],
                 tolerance if flavour in PLAIN else 0.15)
    assert chatter["raw_user_ns"] > 1.1 * chatter["instructions"]


def test_time_on_a_cpu_agrees_with_the_threads_own_clock(phases):
    first, second = having(phases, phase="compete")
    for thread in first, second:
        ran = sum(ns for state, ns in times(thread).items()
                  if state not in ("runnable", "blocked"))
        assert ran == thread["on_cpu_ns"]
        assert_close("time on a CPU", ran, thread["cpu"], 0.01)


def test_runnable_time_agrees_with_schedstat(phases):
    first, second = having(phases, phase="compete")
    for thread in first, second:
        assert thread["delay"] > thread["cpu"] / 4
        assert_close("runnable", thread["runnable_ns"], thread["delay"], 0.02)


def test_the_bias_is_under_a_thousand_instructions_a_call(phases, flavour):
    calls = one(phases, phase="calls")
    bias = (calls["raw_user_ns"] - calls["instructions"]) / calls["calls"]
    print(f"\naccuracy of a call: {bias:.0f} instructions count as user")
    # A debug kernel's checks also run before the entry's event and after the exit's.
    checked = 7500 if target.arch == "x86_64" else 20000
    assert 0 < bias < (1000 if flavour in PLAIN else checked)


def test_touching_memory_is_fault_time(phases):
    touch = one(phases, phase="touch")
    assert touch["fault_ns"] > 0.6 * touch["on_cpu_ns"]
    assert touch["syscall_ns"] == 0
    print(f"\naccuracy of a fault: {touch['user_ns'] / touch['faults']:.0f} of its "
          f"{touch['on_cpu_ns'] / touch['faults']:.0f} instructions count as user")


def test_loopback_traffic_is_softirq_time(phases):
    loopback, calls = one(phases, phase="loopback"), one(phases, phase="calls")
    assert loopback["softirq_ns"] > 0.1 * loopback["on_cpu_ns"]
    assert calls["softirq_ns"] < 0.02 * calls["on_cpu_ns"]
