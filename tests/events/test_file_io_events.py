# SPDX-License-Identifier: GPL-2.0
"""Reads, writes, copies and mappings of files."""

import pytest

from harness.checks import covers
from harness.truth import record


@pytest.fixture(scope="module")
def run(module_guest):
    return record(module_guest, "file_io")


@covers("fs_read")
def test_reads_have_count_offset_and_file(run):
    run.check("read")


@covers("fs_write")
def test_writes_have_the_offset_where_they_landed(run):
    run.check("write")


@covers("fs_sendfile", "fs_splice")
def test_copies_between_descriptors(run):
    run.check("transfer")


@covers("mm_mmap")
def test_a_mapping_names_its_file(run):
    run.check("mmap")
