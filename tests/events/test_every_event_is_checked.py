# SPDX-License-Identifier: GPL-2.0
"""An event without a test fails here.

A test claims events with @covers, and fails unless it then compares every
field of each. So a new field without a check fails too, in that test.
"""

import importlib
import json
from pathlib import Path

import pytest

from harness import Event, checks


def test_every_listed_event_is_claimed_by_a_test(guest):
    for path in Path(__file__).parent.glob("test_*.py"):
        importlib.import_module(path.stem)
    listing = json.loads(guest.check("lttctl list --json").stdout)
    assert {event["name"] for event in listing["events"]} == checks.claimed


def test_a_claim_needs_a_comparison_of_every_field(monkeypatch):
    monkeypatch.setattr(checks, "claimed", set())
    event = Event()
    event.name, event.time, event.payload = "fs_close", 0, b"fd = 3, ret = 0"

    def claim(**fields):
        checks.covers("fs_close")(
            lambda: fields and checks.assert_event(event, **fields))()

    claim(fd=3, ret=0)
    for fields in {}, {"fd": 3}, {"fd": 3, "ret": -9}:
        with pytest.raises(AssertionError):
            claim(**fields)
