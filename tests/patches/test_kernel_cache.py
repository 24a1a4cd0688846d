# SPDX-License-Identifier: GPL-2.0
"""The cache of kernel trees is never stale, and touches only what changed.

Kbuild goes by modification time, so these look at that, in a tiny stand-in for
the kernel's source.
"""

import os
import shutil
import subprocess
import tarfile

import pytest

from harness import TOP

LONG_AGO = 1_000_000_000
SOURCE = {"fs/open.c": "one\ntwo\nthree\n", "fs/read.c": "read\n", "mm/map.c": "map\n"}
PATCH = ("Subject: [PATCH] fs: edit\n\nWhy.\n---\n"
         "--- a/fs/open.c\n+++ b/fs/open.c\n@@ -1,3 +1,4 @@\n one\n two\n+{}\n three\n")


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


class Checkout:
    def __init__(self, root):
        self.root = root
        self.top = root / "checkout"
        self.cache = root / "cache"
        self.releases = 0
        write(self.top / "config/overlay", "probes kernel/ltt/probes\n")
        write(self.top / "probes/a.c", "a\n")
        write(self.top / "patches/series", "# A comment\nopen.patch\n")
        write(self.top / "patches/open.patch", PATCH.format("traced"))
        write(self.top / "tests/kernel-patches/series", "")
        shutil.copytree(TOP / "scripts", self.top / "scripts")
        self.release(SOURCE)

    def release(self, files):
        self.releases += 1
        tree = self.root / f"release{self.releases}"
        for name, text in files.items():
            write(tree / name, text)
        with tarfile.open(self.root / "linux.tar.xz", "w:xz") as tar:
            tar.add(tree, "linux")
        os.utime(self.root / "linux.tar.xz", (self.releases, self.releases))

    def run(self):
        return subprocess.run(
            ["bash", "-euo", "pipefail", "-c",
             '. scripts/kernel-tree.sh; cache=$1 tarball=$2; '
             'tree_lock; tree_unpack; tree_sync', "-", self.cache, self.root / "linux.tar.xz"],
            cwd=self.top, capture_output=True, text=True)

    def files(self, tree="src"):
        base = self.cache / tree
        return {str(p.relative_to(base)): p for p in base.rglob("*") if p.is_file()}

    def sync(self):
        """Return the files that Kbuild would take for new, with their text."""
        for path in self.files().values():
            os.utime(path, (LONG_AGO, LONG_AGO))
        result = self.run()
        assert result.returncode == 0, result.stderr
        return {name: path.read_text() for name, path in self.files().items()
                if path.stat().st_mtime != LONG_AGO}


@pytest.fixture
def checkout(tmp_path):
    checkout = Checkout(tmp_path)
    assert checkout.sync() == {**SOURCE, "fs/open.c": "one\ntwo\ntraced\nthree\n",
                               "kernel/ltt/probes/a.c": "a\n"}
    return checkout


def test_a_touched_but_equal_file_rebuilds_nothing(checkout):
    (checkout.top / "probes/a.c").touch()
    assert checkout.sync() == {}


def test_an_edited_source_is_the_only_change(checkout):
    write(checkout.top / "probes/a.c", "b\n")
    assert checkout.sync() == {"kernel/ltt/probes/a.c": "b\n"}


def test_a_deleted_source_leaves_the_tree(checkout):
    (checkout.top / "probes/a.c").unlink()
    assert checkout.sync() == {}
    assert set(checkout.files()) == set(SOURCE)


def test_an_edited_patch_changes_its_file_and_not_the_pristine_one(checkout):
    write(checkout.top / "patches/open.patch", PATCH.format("edited"))
    assert checkout.sync() == {"fs/open.c": "one\ntwo\nedited\nthree\n"}
    assert {n: p.read_text() for n, p in checkout.files("pristine").items()} == SOURCE


def test_a_test_kernel_gets_the_test_only_patches_too(checkout):
    write(checkout.top / "tests/kernel-patches/series", "more.patch\n")
    write(checkout.top / "tests/kernel-patches/more.patch",
          "Subject: [PATCH] fs: test\n\nWhy.\n---\n"
          "--- a/fs/read.c\n+++ b/fs/read.c\n@@ -1 +1 @@\n-read\n+tested\n")
    assert checkout.sync() == {"fs/read.c": "tested\n"}


def test_a_dropped_patch_restores_its_file_as_new(checkout):
    write(checkout.top / "patches/series", "")
    assert checkout.sync() == {"fs/open.c": SOURCE["fs/open.c"]}


def test_a_point_release_changes_only_what_it_changed(checkout):
    checkout.release({"fs/open.c": SOURCE["fs/open.c"], "fs/read.c": "READ\n"})
    assert checkout.sync() == {"fs/read.c": "READ\n"}
    assert "mm/map.c" not in checkout.files()


def test_a_point_release_that_moves_a_hunk_is_patched_again(checkout):
    checkout.release({**SOURCE, "fs/open.c": "zero\none\ntwo\nthree\n"})
    assert checkout.sync() == {"fs/open.c": "zero\none\ntwo\ntraced\nthree\n"}


def test_a_patch_that_no_longer_fits_is_refused_by_name(checkout):
    checkout.release({**SOURCE, "fs/open.c": "one\nTWO\nthree\n"})
    result = checkout.run()
    assert result.returncode != 0
    assert "open.patch: the change to fs/open.c does not match" in result.stderr
