# SPDX-License-Identifier: GPL-2.0
"""Requests to a loop device."""

import pytest

from harness.checks import covers
from harness.truth import record


@pytest.fixture(scope="module")
def run(module_guest):
    return record(module_guest, "block_io")


@covers("block_rq_issue", "block_rq_complete")
def test_each_request_is_issued_and_completed(run):
    run.check_among_others("block")


def test_a_flush_is_issued_once_and_completed(run):
    step, = run.truth.steps("flush")
    issue, complete, *_ = run.during(step).named("block_rq_issue",
                                                 "block_rq_complete")
    assert (issue["op"].label, issue["bytes"]) == ("FLUSH", 0)
    assert complete.fields == issue.fields | {"ret": 0}
