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
        result = report("time", module_scratch / "trace", "--begin",
                        f"@{line['begin']}", "--end", f"@{line['end']}")
        assert_adds_up(result)
        line |= one(result["threads"], tid=line["tid"])
        assert line["unknown_ns"] == result["lost"] == 0
    return lines


def assert_close(name, measured, truth, tolerance):
    """With pytest's -s, this also gives docs/time-accounting.md its figures."""
    print(f"\naccuracy of {name}: {measured / truth - 1:+.3%}")
    assert measured == pytest.approx(truth, rel=tolerance)


def test_user_time_in_short_bursts_is_near_the_truth(phases, flavour):
    bursts = one(phases, phase="bursts")
    # Lockdep and KASAN lengthen the way into the kernel, before its event.
    tolerance = 0.01 if flavour in PLAIN else 0.15
    if target.arch == "ppc64le" or (target.arch == "arm64" and target.stock):
        # The kernel's own way in and out, without the tracer, is 1% of a burst.
        tolerance = 0.015
    assert_close("user", bursts["user_ns"], bursts["instructions"], tolerance)
    assert bursts["user_ns"] >= bursts["instructions"]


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
    bias = (calls["user_ns"] - calls["instructions"]) / calls["calls"]
    print(f"\naccuracy of a call: {bias:.0f} instructions count as user")
    assert 0 < bias < (1000 if flavour in PLAIN else 7500)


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
