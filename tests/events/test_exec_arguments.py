# SPDX-License-Identifier: GPL-2.0
"""fs_exec and its argv."""

import pytest

from harness import target
from harness.checks import assert_event, covers
from harness.truth import record

EVENTS = "--events fs_exec --context tid"
CAP = 64 << 10


@pytest.fixture(scope="module")
def run(module_guest):
    return record(module_guest, "exec_cases", EVENTS)


def arguments(run, name):
    return [fact.text for fact in run.truth["argument"] if fact.name == name]


def cut(argv, cap):
    """What fits in `cap` bytes, each string with its NUL."""
    return b"\0".join(argv)[:cap - 1].split(b"\0")


def assert_exec(run, name, shown, **different):
    case, argv = run.truth.one("exec", name=name), arguments(run, name)
    event, = run.trace.of(case.pid)
    assert_event(event, **dict(
        dirfd=case.dirfd, filename=case.path, ret=0, argc=len(argv),
        argv_truncated=shown != argv, argv_length=len(shown), argv=shown,
    ) | different)


@pytest.mark.parametrize(
    "name", ["many", "odd", "blanks", "script", "fexecve", "at_cap"])
@covers("fs_exec")
def test_arguments_keep_their_boundaries(run, name):
    assert_exec(run, name, arguments(run, name))


@pytest.mark.parametrize("name", ["byte_over", "string_over"])
def test_a_cut_at_the_cap_is_flagged(run, name):
    assert_exec(run, name, cut(arguments(run, name), CAP), argv_truncated=1)


def test_a_refused_exec_has_its_arguments(run):
    assert_exec(run, "refused", arguments(run, "refused"),
                ret=run.truth.one("failed", name="refused").ret)


def test_an_exec_that_fails_before_they_are_read_says_so(run):
    # Before 6.8, the file was opened only after that.
    argv = [] if target.version >= (6, 8) else arguments(run, "absent")
    assert_exec(run, "absent", argv, argc=len(argv),
                ret=run.truth.one("failed", name="absent").ret)


@target.needs(target.version >= (6, 14), "has no AT_EXECVE_CHECK")
def test_a_check_that_runs_nothing_is_not_an_exec(run):
    checked = run.truth.one("checked")
    assert checked.ret == 0
    assert not list(run.trace.of(checked.pid))


def test_small_buffers_lower_the_cap(guest):
    run = record(guest, "exec_cases",
                 f"{EVENTS} --subbuf-size 16k --subbufs 32")
    assert_exec(run, "many", arguments(run, "many"))
    assert_exec(run, "at_cap", cut(arguments(run, "at_cap"), (16 - 5) << 10))


def test_no_argv_keeps_arguments_out_of_every_file(guest):
    run = record(guest, "exec_cases", "--no-argv --context tid")
    run.trace = run.trace.named("fs_exec")
    assert_exec(run, "script", [])
    for path in (run.directory / "trace").iterdir():
        assert b"its name" not in path.read_bytes()


def test_the_environment_is_never_recorded(run):
    for path in (run.directory / "trace").iterdir():
        assert b"SECRET" not in path.read_bytes()
