# SPDX-License-Identifier: GPL-2.0
"""The lives of threads, against what clone and wait returned."""

import pytest

from harness.checks import covers
from harness.truth import record


@pytest.fixture(scope="module")
def run(module_guest):
    return record(module_guest, "lives")


@covers("sched_process_fork", "sched_wakeup_new", "sched_process_exit")
def test_births_and_exit_codes(run):
    run.check_among_others("fork")


def test_death_by_a_signal(run):
    run.check_among_others("killed")


def test_death_with_a_core_dump(run):
    (_, fields), = run.truth.steps("core")[0].expected
    assert fields["core_dumped"]
    run.check_among_others("core")


@covers("sched_process_exec")
def test_exec(run):
    run.check_among_others("exec")


@covers("task_rename")
def test_renames(run):
    run.check_among_others("rename")


def test_an_empty_name_is_shown_as_empty(run):
    run.check_among_others("nameless")
    renamed, _, last = run.truth.steps("nameless")
    switches = run.between(renamed.end, last.end).named("sched_switch")
    assert {event[f"{side}_comm"] for event in switches
            for side in ("prev", "next")
            if event[f"{side}_tid"] == last.tid} == {b""}
