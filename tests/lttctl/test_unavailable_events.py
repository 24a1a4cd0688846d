# SPDX-License-Identifier: GPL-2.0
"""Events that the running kernel cannot give: in lttctl, in the trace and in reports."""

import json

import pytest

from harness import run_host, target
from harness.recording import SHELL, environment, status

NO_HOOK = "no working hook"


def listing(guest):
    return json.loads(guest.check("lttctl list --json").stdout)


def unavailable(guest, why):
    return [event["name"] for event in listing(guest)["events"] if event["unavailable"] == why]


def report(command, trace):
    return json.loads(run_host("lttreport", command, "--json", trace).check().stdout)


@pytest.fixture
def without(guest, flavour):
    """without(HOOKS) loads the module anew, with those hooks treated as absent."""
    if flavour in ("debug", "rt"):
        pytest.skip("the tracer is built into this kernel")
    yield lambda hooks: guest.check(f"rmmod ltt; modprobe ltt without={hooks}")
    # A daemon that reset() kills may hold the module for a moment longer.
    guest.reset()
    guest.check(SHELL + "await 'rmmod ltt'; modprobe ltt")


def test_list_and_the_trace_say_which_kind_of_kernel_it_is(guest, scratch):
    source = "stock" if target.stock else "patched"
    need_patches = ["kernel_trap_entry", "kernel_trap_exit"] * target.stock
    assert listing(guest)["source"] == source
    assert unavailable(guest, "needs_patches") == need_patches
    assert unavailable(guest, "no_hook") == []
    plain = guest.check("lttctl list").stdout
    assert ("stock kernel" in plain.splitlines()[-1]) == target.stock
    assert plain.count("(unavailable: only a kernel with ltt's patches") == len(need_patches)

    assert not guest.check("lttctl start -o t; lttctl stop").stderr
    info = report("info", scratch / "t")
    assert (info["source"], info["events_need_patches"], info["events_without_hook"]) == (
        source, need_patches, [])


def test_a_trap_can_be_recorded_only_with_the_patches(guest):
    named = guest.run("lttctl record -o named -e kernel_trap_entry true")
    matched = guest.check("lttctl record -o matched -e 'kernel_*' true")
    assert named.status == int(target.stock)
    assert ("cannot record kernel_trap_entry: only a kernel with" in named.stderr) == target.stock
    assert ("patches has: kernel_trap_entry, kernel_trap_exit" in matched.stderr) == target.stock


def test_an_event_without_a_hook_is_listed_and_refused_by_name(guest, without, scratch):
    without("task_rename")
    assert unavailable(guest, "no_hook") == ["task_rename"]
    assert f"task_rename  (unavailable: the module found {NO_HOOK}" in guest.check(
        "lttctl list 'task_*'").stdout

    guest.check("lttctl start -o t -e ltt_mark")
    for command in ("start other -o u -e fs_open,task_rename", "enable task_rename",
                    "enable 'task_ren*'"):
        refused = guest.run(f"lttctl {command}")
        assert refused.status == 1
        assert f"cannot record task_rename: the module found {NO_HOOK}" in refused.stderr
    assert not (scratch / "u").exists()

    assert "hook for: task_rename" in guest.check("lttctl enable '*_rename'").stderr
    assert not guest.check("lttctl disable task_rename").stderr
    assert status(guest)["sessions"][0]["enabled"] == ["fs_rename", "ltt_mark"]


@pytest.mark.parametrize("options, notes", [
    ("", 1), ("-e default,'*_rename' -e '*name'", 1), ("-e fs_open", 0)])
def test_a_session_says_once_that_a_hook_is_missing(guest, without, scratch, options, notes):
    without("task_rename")
    recorded = guest.check(f"lttctl record -o t {options} true")
    assert recorded.stderr.count("task_rename") == notes
    assert "task_rename" not in environment(scratch / "t")["events"].split()
    assert report("info", scratch / "t")["events_without_hook"] == ["task_rename"]


@target.needs(target.stock, "has the patches, and so hooks no function")
@target.needs_host("stat")
def test_reports_stay_right_without_a_hook_on_fd_install(guest, without, scratch):
    without("fd_install")
    assert "fs_fd_install" in unavailable(guest, "no_hook")
    inode = guest.check("""head -c 1234 /dev/zero >/tmp/data
        lttctl record -o t -- wc -l /tmp/data >&2; stat -c %Hd:%Ld' inode '%i /tmp/data""").stdout
    files = report("files", scratch / "t")
    assert [note for note in files["notes"] if "fs_fd_install" in note and NO_HOOK in note]
    # fs_open has the descriptor from the same hook, so neither the name nor the count is known.
    assert [(row["path"], row["opens"]) for row in files["files"]
            if row["read_bytes"] == 1234] == [(f"<device {inode.strip()}>", None)]
