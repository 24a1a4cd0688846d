# SPDX-License-Identifier: GPL-2.0
"""Who a thread is: --context, cgroups, and turns in passing a filter."""

import pytest

from harness.checks import assert_event, covers
from harness.truth import record

CONTEXT = {"tid", "pid", "comm", "uid", "cgroup"}


@pytest.fixture(scope="module")
def run(module_guest):
    return record(module_guest, "identities", f"--context {','.join(CONTEXT)}")


def assert_contexts(run, names):
    for step, identity in zip(run.truth.steps("identity"),
                              run.truth["identity"], strict=True):
        event, = (event for event in run.during(step).named("fs_close")
                  if event["fd"] == -1)
        assert event.context == {name: getattr(identity, name)
                                 for name in names}
    for event in run.trace:
        assert event.context.keys() == names


def test_every_event_has_the_context_of_its_moment(run):
    assert_contexts(run, CONTEXT)


def test_only_the_context_asked_for_is_added(guest):
    assert_contexts(record(guest, "identities", "--context cgroup,comm"),
                    {"comm", "cgroup"})


def test_the_context_agrees_with_the_switches(run):
    for event in run.trace.named("sched_switch"):
        assert [event.context[name] for name in ("tid", "pid")] == [
            event["prev_tid"], event["prev_pid"]]


@covers("cgroup_mkdir", "cgroup_attach_task")
def test_cgroups_are_made_and_joined(run):
    run.check("cgroup", watched=("cgroup_",))


@covers("ltt_filter")
def test_a_thread_is_seen_to_pass_a_filter_and_to_cease(guest):
    run = record(guest, "identities", "--uid 70001")
    who = run.truth.one("identity", uid=70001)
    # If it is switched in while passing, the switch tells of the first turn.
    turns = run.trace.named("ltt_filter")
    assert len(turns) in (1, 2)
    for event, passes in zip(reversed(turns), (0, 1)):
        assert_event(event, tid=who.tid, pid=who.pid, comm=who.comm,
                     passes=passes)
