# SPDX-License-Identifier: GPL-2.0
"""Descriptors as they appear and go, against /proc/PID/fd and fstat."""

import pytest

from harness.checks import covers
from harness.truth import record


@pytest.fixture(scope="module")
def run(module_guest):
    return record(module_guest, "fd_ops")


@covers("fs_dup")
def test_duplicates(run):
    run.check("dup")


@covers("fs_pipe")
def test_pipes(run):
    run.check("pipe")


def test_eventfd_its_kin_and_passed_descriptors(run):
    run.check("install")


@covers("fs_close", "fs_close_range")
def test_closes(run):
    run.check("close")


@covers("fs_unshare")
def test_a_thread_that_takes_its_own_table_or_directory(run):
    run.check("unshare")


def test_a_descriptor_that_a_debugger_has_changed(run):
    run.check_among_others("debugger")
