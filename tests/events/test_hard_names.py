# SPDX-License-Identifier: GPL-2.0
"""A name in the trace is the one that the kernel used, whole."""

import pytest

from harness.truth import record


@pytest.fixture(scope="module")
def run(module_guest):
    return record(module_guest, "hard_names")


def test_a_name_in_pages_never_touched(run):
    run.check("untouched")


def test_any_bytes_survive(run):
    run.check("bytes")


def test_the_longest_paths_are_whole(run):
    assert len(run.truth.steps("long")[0].expected[0][1]["filename"]) == 4095
    run.check("long")


def test_a_longer_path_is_left_out_and_not_cut(run):
    run.check("too_long")


def test_two_longest_names_fit_the_smallest_buffers(guest):
    run = record(guest, "long_rename",
                 "--subbuf-size 16k --subbufs 2 --flush-interval 0 "
                 "--context tid,pid,comm,uid,cgroup --events fs_rename")
    for step in run.truth.steps("rename"):
        (_, fields), = step.expected
        assert [event.fields for event in run.during(step)] == [fields]


def test_no_open_is_wrong_while_another_thread_rewrites_the_name(guest):
    run = record(guest, "name_race", "--events fs_open --context tid")
    race = run.truth.one("race")
    names = {file.ino: file.name for file in run.truth["file"]}
    opened = [(names[fact.ino], fact.ino) for fact in run.truth["opened"]]
    assert len(opened) >= 4000 and len(set(opened)) > 1
    assert [(event["filename"], event["ino"])
            for event in run.trace.of(race.tid)
            if event.time > race.begin] == opened
