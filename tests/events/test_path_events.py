# SPDX-License-Identifier: GPL-2.0
"""Calls that take a name, against the caller's own record and fstat."""

import pytest

from harness import target
from harness.checks import covers
from harness.truth import record


@pytest.fixture(scope="module")
def run(module_guest):
    return record(module_guest, "path_ops")


@covers("fs_open", "fs_fd_install", "kernel_arch_syscall_exit")
def test_each_open_gives_entry_then_fs_open_then_exit(run):
    legacy = set() if target.arch in ("arm64", "riscv64") else {"open", "creat"}
    assert {step.call for step in run.truth.steps("open")} == {
        "openat", "openat2", *legacy}
    run.check("open")
    run.check_callers("open", "path_ops")


def test_a_failed_open_has_its_name_and_error(run):
    run.check("failed_open")


@covers("fs_stat")
def test_stat_shows_what_the_caller_got(run):
    run.check("stat")


@covers("fs_access")
def test_access(run):
    run.check("access")


@covers("fs_mkdir", "fs_rmdir", "fs_link", "fs_symlink", "fs_rename",
        "fs_unlink")
def test_changes_to_directories(run):
    run.check("entries")


@covers("fs_chmod", "fs_chown", "fs_truncate")
def test_changes_to_attributes_have_the_full_path(run):
    run.check("attributes")


@covers("fs_lookup")
def test_calls_without_an_event_of_their_own_get_a_name(run):
    run.check("lookup")


@covers("fs_chdir")
def test_changes_of_the_working_directory(run):
    run.check("chdir")
