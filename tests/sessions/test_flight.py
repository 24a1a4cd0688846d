# SPDX-License-Identifier: GPL-2.0
"""The flight recorder: stop, snapshots and triggers."""

import signal

import pytest

from harness import read_trace
from harness.recording import (SHELL, TINY, counting, environment, is_complete,
                               marks, numbers, packets, status, summary)

SMALL = "--subbuf-size 16k --subbufs 4"
TAG = "x" * 200


def test_stop_writes_the_newest_events_and_counts_the_rest(guest, scratch):
    result = guest.check(f"""
        lttctl start -o t --flight -e ltt_mark,statedump_end {SMALL}
        produce -c 0 busy 20000; produce -c 1 calm 10; ls t >&2; lttctl stop""")
    assert result.stderr == "metadata\n"

    trace = read_trace(scratch / "t")
    busy = numbers(trace, "busy")
    assert busy == counting(busy[0], 20000)
    assert len(packets(scratch / "t/cpu0")) >= 3
    assert numbers(trace, "calm") == counting(1, 10)
    dumped = trace.named("statedump_end")[0].time
    assert all(dumped <= packets(scratch / "t" / cpu)[-1].end
               for cpu in ("cpu0", "cpu1"))
    assert environment(scratch / "t")["overwritten"] == busy[0] - 1 > 0
    assert summary(result.stdout).overwritten == busy[0] - 1
    assert is_complete(scratch / "t")


def test_snapshots_under_load_have_no_torn_packet(guest, scratch):
    guest.check(SHELL + f"""
        lttctl start -o t --flight -e ltt_mark {TINY}
        produce -c 0 -r 0 a 0 & produce -c 1 -r 1 b 0 &
        await '[ -e 0 -a -e 1 ]'
        for n in $(seq 6); do lttctl snapshot; done""")
    newest = 0
    for n in counting(1, 6):
        trace = read_trace(scratch / f"t/snapshot-{n}")
        a, b = numbers(trace, "a"), numbers(trace, "b")
        assert a == counting(a[0], a[-1]) and b == counting(b[0], b[-1])
        assert len(a) + len(b) == len(trace)
        assert a[-1] > newest
        newest = a[-1]
        assert is_complete(scratch / f"t/snapshot-{n}")


def test_a_snapshot_has_a_fresh_dump_and_uses_nothing_up(guest, scratch):
    sleeper = int(guest.check("""
        lttctl start -o t --flight -e ltt_mark,statedump_thread >&2
        lttctl mark one; sleep 100 & echo $!
        mkdir sub; cd sub; lttctl snapshot default -o s >&2
        lttctl mark two; lttctl stop >&2""").stdout)
    snapshot = read_trace(scratch / "sub/s")
    assert marks(snapshot) == ["one"]
    assert sleeper in [e["tid"] for e in snapshot.named("statedump_thread")]
    assert marks(read_trace(scratch / "t")) == ["one", "two"]


def test_large_buffers_are_saved_by_way_of_the_disk(guest, scratch):
    guest.check("lttctl record -o t --flight -e ltt_mark --subbuf-size 16k "
                "--subbufs 1024 produce -c 1 n 8000")
    assert numbers(read_trace(scratch / "t"), "n") == counting(1, 8000)
    assert {file.name for file in (scratch / "t").iterdir()} == {
        "metadata", ".checksums", "cpu0", "cpu1"}


def test_only_a_flight_recorder_takes_snapshots(guest, scratch):
    result = guest.run("lttctl start -o t -e ltt_mark; lttctl snapshot -o s")
    assert result.status == 1 and "without --flight" in result.stderr
    assert not (scratch / "s").exists()


def test_a_slow_syscall_triggers_a_snapshot(guest, scratch):
    """Not the short sleep, nor the shell's wait, nor a stranger's sleep."""
    result = guest.check("""
        while :; do sleep 0.7; done &
        lttctl record -o t -e ltt_mark --follow \
            --trigger-slow '600ms:*nanosleep*' -- sh -c '
            sleep 0.01; lttctl mark before; sleep 0.8 & echo $!; wait
            until grep -qs complete.=.1 t/snapshot-1/metadata; do sleep 0.05; done
            lttctl mark after'""")
    [snapshot] = (scratch / "t").glob("snapshot-*")
    env = environment(snapshot)
    assert (env["trigger"], env["trigger_tid"]) == ("slow", int(result.stdout))
    assert env["trigger_value"] > 0.79e9
    assert marks(read_trace(snapshot)) == ["before"]
    assert marks(read_trace(scratch / "t")) == ["before", "after"]


@pytest.mark.parametrize("signals, cause", [("SEGV,sigbus", signal.SIGSEGV),
                                            ("any", signal.SIGTERM)])
def test_a_killed_process_triggers_a_snapshot(guest, scratch, signals, cause):
    result = guest.check(f"""
        lttctl start -o t -e ltt_mark --trigger-killed {signals} >&2
        sh -c 'trap "exit 0" SEGV; kill -SEGV $$'; lttctl mark before
        sh -c 'echo 15 $$; kill -TERM $$' || sh -c 'echo 11 $$; kill -SEGV $$' ||
        lttctl stop >&2""")
    victims = dict(map(int, line.split()) for line in result.stdout.splitlines())
    env = environment(scratch / "t/snapshot-1")
    assert (env["trigger"], env["trigger_value"], env["trigger_tid"]) == (
        "killed", cause, victims[cause])
    assert marks(read_trace(scratch / "t/snapshot-1")) == ["before"]


def test_triggered_snapshots_are_bounded(guest, scratch):
    guest.check(SHELL + """
        lttctl start -o t -e ltt_mark --trigger-slow 1ms --max-snapshots 2
        await 'lttctl status | grep -q "[3-9] triggers"'""")
    assert status(guest)["sessions"][0]["snapshots"] == 2
    assert "after --max-snapshots" in guest.check("lttctl stop").stdout
    assert len(list((scratch / "t").glob("snapshot-*"))) == 2


def on_a_full_disk(guest, scratch, script):
    (scratch / "script").write_text(f"""
        mkdir disk; mount -t tmpfs -o size=600k none disk
        OPTIONS="-o disk/t --flight -e ltt_mark --subbuf-size 64k --subbufs 32"
        WORK="produce -c 0 {TAG} 5000"
        {script}""")
    return guest.check("unshare --mount sh -e script")


@pytest.mark.parametrize("fail", [
    "lttctl start $OPTIONS; $WORK; lttctl stop", "lttctl record $OPTIONS -- $WORK"])
def test_a_stop_that_cannot_write_keeps_the_events_for_a_snapshot(guest, scratch, fail):
    result = on_a_full_disk(guest, scratch, f"""
        {fail} || echo first $?; lttctl stop || echo again $?
        lttctl mark overwriting; lttctl status
        lttctl snapshot -o s; lttctl stop || echo last $?""")
    assert all(f"{stop} 1\n" in result.stdout for stop in ("first", "again", "last"))
    assert "No space left" in result.stderr and "save them with 'lttctl snapshot" in result.stderr
    assert ": paused" in result.stdout and "warning   stop failed" in result.stdout
    assert marks(read_trace(scratch / "s")) == [f"{TAG} {n}" for n in counting(1, 5000)]
    assert status(guest)["sessions"] == []


def test_or_for_another_stop_once_there_is_room(guest, scratch):
    result = on_a_full_disk(guest, scratch, """
        lttctl start $OPTIONS; $WORK; lttctl stop 2>/dev/null || echo failed
        mount -o remount,size=8M disk; lttctl stop; cp -r disk/t t""")
    assert "failed" in result.stdout and not result.stderr
    assert is_complete(scratch / "t")
    assert numbers(read_trace(scratch / "t"), TAG) == counting(1, 5000)
    assert summary(result.stdout).events == 5000


@pytest.mark.parametrize("end", ["lttctl stop --force || :", "kill $(daemon_of)"])
def test_force_and_sigterm_end_it_all_the_same(guest, scratch, end):
    on_a_full_disk(guest, scratch, SHELL + f"lttctl start $OPTIONS; $WORK; {end}; await_end")
    after = status(guest)
    assert (after["sessions"], after["memory_used"]) == ([], 0)
