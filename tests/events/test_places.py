# SPDX-License-Identifier: GPL-2.0
"""Where files lie and names lead, mounts, and rarer reads and writes, against /proc and stat."""

import pytest

from harness.checks import assert_event, covers
from harness.truth import record


@pytest.fixture(scope="module")
def run(module_guest):
    return record(module_guest, "places")


@covers("fs_resolved")
def test_a_name_is_followed_to_its_directory(run):
    run.check("resolved", ("fs_resolved",))


@covers("fs_place")
def test_a_path_has_a_place_if_it_is_deleted_or_not_the_hosts(run):
    run.check("place", ("fs_place",))


@covers("fs_exec_file")
def test_an_exec_opens_the_script_and_then_its_interpreter(run):
    run.check("exec_file", ("fs_exec_file",), anyone=True)


@covers("fs_mount", "fs_attach", "fs_detach")
def test_mounts_by_the_old_calls_and_the_new(run):
    run.check("mount", ("fs_mount", "fs_attach", "fs_detach"))


@covers("fs_aio_submit", "fs_aio_complete")
def test_a_request_of_io_submit_is_matched_with_its_result(run):
    events = run.trace.named("fs_aio_submit", "fs_aio_complete")
    assert len(events) == 2 * len(run.truth["aio"])
    for submit, complete, wanted in zip(events[::2], events[1::2], run.truth["aio"]):
        assert_event(submit, id=complete["id"], fd=wanted.fd, write=wanted.write,
                     dev=wanted.dev, ino=wanted.ino)
        assert_event(complete, id=submit["id"], ret=wanted.ret)


def test_io_uring_splices_and_allocates(run):
    run.check_among_others("uring")
