# SPDX-License-Identifier: GPL-2.0
"""The commands of the two short guides work, in the order in which they are given."""

import re

import pytest

from harness import TOP

pytestmark = pytest.mark.host_side


def follow(guest, page):
    """Run the page's fenced commands. The guest's user is root already."""
    blocks = re.findall(r"^```sh\n(.*?)^```$", (TOP / "docs" / page).read_text(), re.M | re.S)
    return guest.check('sudo() { "$@"; }\n' + "".join(blocks))


def test_the_first_trace_shows_the_open_each_way(guest, scratch):
    result = follow(guest, "first-trace.md")
    line = 'cat: openat(AT_FDCWD, "/etc/passwd", O_RDONLY) = 3'
    assert line in result.stderr and line in result.stdout
    assert re.search(r'fs_open: .* filename = "/etc/passwd"', result.stdout)
    assert (scratch / "trace.html").is_file()


def test_sessions_left_running_leave_a_snapshot_and_a_chunk(guest, scratch):
    follow(guest, "leave-running.md")
    assert (scratch / "box/snapshot-1/metadata").is_file()
    assert (scratch / "history/chunk-000001/metadata").is_file()
