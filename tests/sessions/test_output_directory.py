# SPDX-License-Identifier: GPL-2.0
"""People and log cleaners change a session's output while it is being written."""

import pytest

from harness import read_trace
from harness.recording import SHELL, counting, is_complete, marks, numbers, status

TAG = "x" * 200

WRITTEN = "produce -c 0 a 50; produce -c 1 b 50; await '[ -s $t/cpu0 -a -s $t/cpu1 ]'"

HARM = [("rm $t/cpu0", "cpu0 was deleted or moved"),
        ("mv $t/cpu0 $t/cpu0.1; : >$t/cpu0", "cpu0 was replaced"),
        (": >$t/cpu0", "cpu0 was truncated"),
        ("truncate -s 100 $t/cpu0", "cpu0 was truncated"),
        ("rm -r $t", "was deleted")]


def start(options=""):
    """The output, $t, is not on the shared directory, which is no ordinary file system."""
    return SHELL + f"""
        t=$(mktemp -d)/t
        lttctl start -o $t -e ltt_mark --flush-interval 50ms {options}
    """


@pytest.mark.parametrize("harm, cause", HARM)
def test_stop_fails_if_a_file_was_lost(guest, harm, cause):
    guest.check(start() + f"{WRITTEN}; lttctl pause; {harm}")
    stopped = guest.run("lttctl stop")
    assert stopped.status == 1 and cause in stopped.stderr


@pytest.mark.parametrize("harm, cause", HARM)
def test_the_session_ends_by_itself_and_leaves_the_rest_readable(guest, scratch, harm, cause):
    """Nothing asks the daemon before it has let go of the files."""
    guest.check(start() + f"""
        pid=$(daemon_of); {WRITTEN}; lttctl pause; {harm}; lttctl resume
        produce -c 0 c 50; await '! ls -l /proc/$pid/fd | grep -q $t'
        rm -f $t/cpu0.1; [ ! -e $t ] || cp -r $t t""")
    after = status(guest)
    session, = after["sessions"]
    assert (session["state"], after["memory_used"]) == ("failed", 0)
    assert cause in session["error"]
    if harm != "rm -r $t":
        assert numbers(read_trace(scratch / "t"), "b") == counting(1, 50)


def test_a_directory_is_missed_before_anything_is_written_to_it(guest):
    guest.check(start() + "rm -r $t")
    assert "t was deleted while in use" in status(guest)["sessions"][0]["error"]


def test_deleted_metadata_comes_back_and_a_directory_may_move(guest, scratch):
    guest.check(start() + f"""
        {WRITTEN}; rm $t/metadata; await '[ -s $t/metadata ]'
        mv $t $t.moved; produce -c 0 c 50; lttctl stop; cp -r $t.moved t""")
    assert is_complete(scratch / "t")
    assert len(read_trace(scratch / "t")) == 150


def test_a_flight_recorder_outlives_its_directory(guest, scratch):
    guest.check(start("--flight") + "lttctl mark kept; rm -r $t")
    session, = status(guest)["sessions"]
    assert session["state"] == "recording" and "was deleted" in session["warning"]
    guest.check("lttctl snapshot -o s")
    assert marks(read_trace(scratch / "s")) == ["kept"]


def test_the_cap_deletes_only_its_own_files(guest, scratch):
    theirs = ["chunk-000001/notes", "chunk-000001/cpu0.gz", "chunk-000001/sub/cpu0",
              "chunk-000002/cpu0", "chunk-000003", "notes"]
    guest.check(start("--max-disk 1M") + f"""
        (cd $t; mkdir chunk-000001/sub chunk-000002
         for file in {" ".join(theirs)}; do echo theirs >$file; done)
        produce -c 0 {TAG} 0 &
        await '[ ! -e $t/chunk-000001/metadata -a ! -e $t/chunk-000004 ]'
        kill $!; wait; lttctl stop; cp -r $t t""")
    assert [(scratch / "t" / name).read_text() for name in theirs] == ["theirs\n"] * len(theirs)
    assert sorted(path.name for path in (scratch / "t/chunk-000001").iterdir()) == [
        "cpu0.gz", "notes", "sub"]


@pytest.mark.parametrize("options, snapshot", [("", ":"), ("--flight", "lttctl snapshot")])
def test_a_name_that_is_taken_ends_nothing(guest, scratch, options, snapshot):
    theirs = ["cpu1", ".metadata", ".past", "snapshot-1"]
    guest.check(start(options) + f"""
        for file in {" ".join(theirs)}; do echo $file >$t/$file; done
        produce -c 1 b 50; {snapshot}; lttctl stop; cp -r $t t""")
    found = {path.read_text().strip(): path for path in (scratch / "t").iterdir()
             if path.is_file() and 0 < path.stat().st_size < 20}
    assert sorted(found) == sorted(theirs)
    for path in found.values():
        path.unlink()
    assert is_complete(scratch / "t")
    assert not options or is_complete(scratch / "t/snapshot-2")


def test_the_guard_of_a_killed_daemon_trims_only_streams(guest, scratch):
    theirs = ["cpu0.txt", "notes/state", "notes/metadata"]
    guest.check(start() + f"""
        mkdir $t/notes; for file in {" ".join(theirs)}; do seq 100 >$t/$file; done
        kill -KILL $(daemon_of); await_end; cp -r $t t""")
    assert all(len((scratch / "t" / name).read_text().split()) == 100 for name in theirs)
