# SPDX-License-Identifier: GPL-2.0
"""The accounting of random machines, whatever their traces have lost.

LTT_SEEDS=N in the environment tries more of them.
"""

import bisect
import json
import os
import random
from collections import Counter

import pytest

from forge import Forge
from forge_lttng import LttngForge
from reports import assert_adds_up, having, one, report, text, times
from simulated_traces import ltt_trace, record
from simulation import Simulation

STEPS = 2500


@pytest.fixture(params=range(int(os.environ.get("LTT_SEEDS", 6))))
def dice(request):
    return random.Random(request.param)


@pytest.fixture(params=["patched", "stock"])
def simulated(request, dice):
    return Simulation(dice, STEPS, stock=request.param == "stock")


def assert_is_true(result, threads):
    assert threads
    for thread in threads:
        row = one(result["threads"], tid=thread.tid, begin_ns=thread.begin)
        assert (row["pid"], row["end_ns"], times(row)) == (
            thread.pid, thread.end, thread.times)


def test_with_nothing_lost_every_time_is_true(scratch, dice, simulated):
    machine = simulated
    trace = ltt_trace(machine, dice, scratch / "trace")
    result = report("time", trace)
    assert_adds_up(result)
    assert_is_true(result, machine.threads)
    assert len(result["threads"]) == len(machine.threads)
    assert [times(cpu) for cpu in result["cpus"]] == machine.cpu_times
    assert {row["name"]: row["count"]
            for row in report("syscalls", trace)["syscalls"]} == machine.calls


def test_so_it_is_through_lttng_for_threads_born_in_the_trace(scratch, dice):
    machine = Simulation(dice, STEPS, kernel_threads=False)
    forge = record(machine, dice, LttngForge())
    # Only an event shows that LTTng was recording to the end.
    forge.streams[0][-1].add(machine.now, "power_cpu_frequency")
    result = report("time", forge.write(scratch / "trace"))
    assert_adds_up(result)
    assert_is_true(result, [t for t in machine.threads if t.begin > machine.BEGIN])


def claims(trace, origin):
    """Each span that a thread is said to have spent in a known state."""
    events = json.loads(text("export", trace, "--format=perfetto", "-o-"))
    for span in having(events["traceEvents"], cat="state"):
        begin = origin + round(span["ts"] * 1000)
        if span["name"] != "unknown":
            yield (span["tid"] % 10_000_000, begin,
                   begin + round(span["dur"] * 1000), span["name"])


@pytest.mark.parametrize("drop", ["events", "packets", "stretches", "a CPU"])
def test_after_a_loss_times_add_up_and_what_is_known_is_true(scratch, dice, simulated, drop):
    machine = simulated
    trace = ltt_trace(machine, dice, scratch / "trace", drop)
    result = report("time", trace)
    assert_adds_up(result)

    checked = Counter()
    for tid, begin, end, state in claims(trace, result["begin_ns"]):
        moments = machine.moments[tid]
        true = moments[bisect.bisect(moments, (begin + 1,)) - 1:bisect.bisect(moments, (end,))]
        assert true[0][0] <= begin and end <= true[-1][1], (tid, begin, end)
        assert all(state in states for _, _, states in true), (tid, begin, end, state, true)
        checked[state] += 1
    assert len(checked) >= 5


@pytest.mark.parametrize("tracer", ["ltt", "lttng"])
def test_times_add_up_in_any_window_even_if_losses_go_unsaid(scratch, dice, tracer):
    machine = Simulation(dice, STEPS)
    forge = record(machine, dice, Forge() if tracer == "ltt" else LttngForge(),
                   "unannounced")
    trace = forge.write(scratch / "trace")
    assert_adds_up(report("time", trace))
    begin, end = sorted(event.time for event in dice.sample(machine.events[100:], 2))
    assert_adds_up(report("time", trace, f"--begin=@{begin}", f"--end=@{end}"))
