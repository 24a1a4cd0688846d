# SPDX-License-Identifier: GPL-2.0
"""Sessions side by side, and changing one while it runs."""

from harness import read_trace
from harness.recording import (SHELL, counting, environment, is_complete,
                               marks, numbers, packets, status, summary)


def test_eight_sessions_do_not_disturb_each_other(guest, scratch):
    """Each has its own events, buffers and filter; they stop one by one."""
    extra = ["fs_mkdir", "fs_rmdir"]
    for n in range(8):
        guest.check(f"lttctl start s{n} -o s{n} -e ltt_mark,{extra[n % 2]} "
                    f"--subbuf-size {64 + 4 * n}k --subbufs {8 + n} "
                    + ("--uid 7" if n == 3 else "--flight" * (n == 4)))
    assert len(status(guest)["sessions"]) == 8
    assert "running sessions: s0, s1" in guest.run("lttctl stop").stderr
    assert "already running" in guest.run("lttctl start s5 -o again").stderr

    made = guest.check(SHELL + """
        produce -d 5000 -r ready all 0 & await '[ -e ready ]'
        mkdir d; rmdir d
        for n in 0 1 2 3 4 5 6; do
            lttctl mark "turn $n"; lttctl stop s$n >&2
        done
        kill $!; wait; lttctl stop >&2""").stdout.split()[1]

    for n in range(8):
        directory = scratch / f"s{n}"
        trace, env = read_trace(directory), environment(directory)
        assert is_complete(directory)
        assert (env["subbuf_size"], env["nr_subbufs"]) == ((64 + 4 * n) << 10,
                                                           8 + n)
        if n == 3:
            assert not trace.named(*extra)
            continue
        assert {event.name for event in trace} == {"ltt_mark", extra[n % 2]}
        assert numbers(trace, "turn") == counting(0, min(n, 6))
        seen = numbers(trace, "all")
        assert seen == counting(1, int(made) if n == 7 else len(seen))


def test_a_pause_leaves_a_gap_and_no_loss(guest, scratch):
    guest.check("lttctl start -o t -e ltt_mark; produce -c 0 before 3; "
                "lttctl pause; cp -r t paused; produce -c 0 during 3")
    assert status(guest)["sessions"][0]["state"] == "paused"
    assert "already paused" in guest.run("lttctl pause").stderr
    guest.check("lttctl resume; produce -c 0 after 2; lttctl pause; "
                "lttctl stop")

    before = ["before 1", "before 2", "before 3"]
    assert marks(read_trace(scratch / "paused")) == before
    assert marks(read_trace(scratch / "t")) == before + ["after 1", "after 2"]
    headers = packets(scratch / "t/cpu0")
    assert sum(a.end < b.begin for a, b in zip(headers, headers[1:])) == 1
    assert is_complete(scratch / "t")


def test_events_come_and_go_while_running(guest, scratch, sanitizer_logs):
    guest.check("""
        lttctl start web -o t -e ltt_mark,fs_rmdir
        mkdir 1; rmdir 1
        lttctl enable 'fs_mkd*'
        mkdir 2; rmdir 2
        lttctl disable web fs_rmdir
        mkdir 3; rmdir 3""")
    assert set(status(guest)["sessions"][0]["enabled"]) == {"ltt_mark",
                                                            "fs_mkdir"}
    assert environment(scratch / "t")["events"] == "ltt_mark"
    assert "'fs_mkdir'" in guest.run("lttctl enable fs_mkdri").stderr
    guest.check("lttctl stop")

    # Under ASan, each command tries to make the directories of its log.
    logs = [sanitizer_logs, *sanitizer_logs.parents] if sanitizer_logs else []
    assert [(e.name, e["filename"]) for e in read_trace(scratch / "t")
            if e["filename"] not in map(bytes, logs)] == [
        ("fs_rmdir", b"1"), ("fs_mkdir", b"2"), ("fs_rmdir", b"2"),
        ("fs_mkdir", b"3")]


def test_status_counts_what_was_produced(guest):
    guest.check("lttctl start -o t -e ltt_mark --flush-interval 0 "
                "--subbuf-size 64k --subbufs 2; "
                f"produce -c 0 {'x' * 95} 500")
    [session] = status(guest)["sessions"]
    plain = guest.check("lttctl status").stdout
    stopped = summary(guest.check("lttctl stop").stdout)

    assert (session["events"], session["lost"]) == (500, 0)
    assert session["rate"] >= 500e9 // session["elapsed_ns"]
    assert (session["bytes"], session["bytes_written"]) == (stopped.bytes, 0)
    assert session["fill_percent"] == 100 * (stopped.bytes - 64) // (128 << 10)
    for text in ("default: recording", "events    500,", "lost      0",
                 f"{session['fill_percent']}% full"):
        assert text in plain
    assert status(guest)["sessions"] == []


def test_a_quiet_system_is_flushed_unless_told_not_to(guest, scratch):
    guest.check("""
        lttctl start off -o off -e ltt_mark --flush-interval 0
        lttctl start on -o on -e ltt_mark
        lttctl mark quiet; sleep 1; cp -r on on-early; cp -r off off-early""")
    assert marks(read_trace(scratch / "on-early")) == ["quiet"]
    assert not is_complete(scratch / "on-early")
    assert not list((scratch / "off-early").glob("cpu*"))


def test_the_consumer_does_not_feed_the_trace(guest, scratch):
    """So once the load ends, nothing is left to record."""
    guest.check("lttctl record -o t -e 'kernel_arch_*,fs_*,sched_switch' "
                "--flush-interval 10ms sleep 1")
    trace = read_trace(scratch / "t")
    own = trace.of(environment(scratch / "t")["consumer_pid"])
    assert {event.name for event in own} == {"sched_switch"}
    assert len(trace) - len(trace.named("sched_switch")) < 500


def test_default_buffers_lose_nothing_under_tbench(guest, scratch):
    # tbench repeats its list of operations, so the start of that will do.
    with open("/usr/share/dbench/client.txt", "rb") as operations:
        (scratch / "load").write_bytes(b"".join(operations.readlines(1 << 20)))
    result = guest.check("""
        mkdir /tmp/tbench; cp load /tmp/tbench; cd /tmp/tbench
        tbench_srv >/dev/null &
        lttctl record -o t -- tbench -c load -t 3 2 127.0.0.1
        rm -r /tmp/tbench""")
    recorded = summary(result.stderr)
    assert "Throughput" in result.stdout
    assert recorded.events > 10000 and recorded.lost == 0
