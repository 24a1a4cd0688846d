# SPDX-License-Identifier: GPL-2.0
"""Switches and wake-ups."""

import pytest

from harness.checks import covers
from harness.truth import record


@pytest.fixture(scope="module")
def run(module_guest):
    return record(module_guest, "hand_over", "--events 'sched_*'")


@covers("sched_switch", "sched_waking", "sched_wakeup")
def test_a_woken_thread_preempts_its_waker_and_sleeps_again(run):
    run.check_among_others("preempt")


def sleeps(events, tid):
    return sum(event["prev_tid"] == tid and event["prev_state"] != 0
               for event in events.named("sched_switch"))


def test_a_kernel_thread_sleeps_as_often_as_proc_says(run):
    step, = run.truth.steps("moves")
    assert sleeps(run.during(step), run.truth.one("mover").tid) == step.ret > 0


def test_a_thread_sleeps_as_often_as_getrusage_says(run):
    step, = run.truth.steps("naps")
    events = run.during(step)
    assert sleeps(events, step.tid) == step.ret > 0
    # It was a timer's interrupt that woke it.
    assert {event["waker_tid"] for event in events.named("sched_waking")
            if event["tid"] == step.tid} == {0}


def test_only_a_threads_last_switch_says_dead(run):
    tid = run.truth.one("threads").high
    *earlier, last = (event["prev_state"].label
                      for event in run.trace.named("sched_switch")
                      if event["prev_tid"] == tid)
    assert last == "dead" and "dead" not in earlier


def test_each_switch_starts_from_the_thread_that_was_running(run):
    switches = run.trace.named("sched_switch")
    assert switches
    for event in switches:
        assert event["prev_tid"] == event.tid, event
