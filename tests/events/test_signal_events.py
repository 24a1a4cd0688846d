# SPDX-License-Identifier: GPL-2.0
"""Signals, sent and delivered."""

import signal

import pytest

from harness.checks import assert_event, covers
from harness.truth import record


@pytest.fixture(scope="module")
def run(module_guest):
    return record(module_guest, "signals")


@covers("signal_generate", "signal_deliver")
def test_caught_ignored_and_pending_signals(run):
    run.check("own", watched=("signal_",))


def test_a_timers_signal_has_no_sender(run):
    run.check_among_others("timer")


def test_a_fatal_signal_is_delivered_as_sigkill(run):
    run.check_among_others("fatal")
    # The kernel turns it into that when it is sent.
    taken, = run.trace.of(run.truth.one("victim").pid).named("signal_deliver")
    assert_event(taken, sig=signal.SIGKILL, code=0, handler=0)
