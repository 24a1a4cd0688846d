# SPDX-License-Identifier: GPL-2.0
"""The two browsers, and a recording that has a little of everything."""

import tempfile
from pathlib import Path

import pytest

from harness import Guest
from pages import Viewer


@pytest.fixture(scope="module", params=["chromium", "firefox"])
def browser(request):
    # A short path, since the browsers put sockets in it.
    with (tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home,
          Viewer(request.param, Path(home)) as started):
        yield started


@pytest.fixture
def viewer(browser):
    """A test fails if the page has logged an error."""
    browser.errors.clear()
    yield browser
    assert not browser.errors


@pytest.fixture(scope="session")
def recording(machine, scratch_root):
    """One flock waits for another. Then come 600 calls of dd, a missing file and a cgroup."""
    directory = scratch_root / "viewer"
    directory.mkdir()
    (directory / "job").write_text("""
        flock lock sh -c 'touch held; until grep -q -e "->" /proc/locks; do sleep 0.1; done' &
        until [ -e held ]; do sleep 0.1; done
        flock lock true
        dd if=/dev/zero of=copy bs=1 count=300 status=none
        sh -c 'echo $$ >/sys/fs/cgroup/viewer/cgroup.procs; cat /no/such.conf | wc' >/dev/null 2>&1
        rm held; chmod 600 copy; wait""")
    guest = Guest(machine, directory)
    guest.check("""
        here=$PWD
        rm -rf /tmp/viewer; mkdir -p /tmp/viewer /sys/fs/cgroup/viewer; cd /tmp/viewer
        lttctl record --stacks --profile --subbuf-size 1M --subbufs 16 -o trace -- sh "$here/job"
        cp -r trace "$here"; rmdir /sys/fs/cgroup/viewer; cd; rm -r /tmp/viewer""")
    guest.reset()
    return directory / "trace"
