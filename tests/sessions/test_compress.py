# SPDX-License-Identifier: GPL-2.0
"""--compress, and reading a session that is still running."""

import json
import struct
import subprocess

import pytest

from harness import read_trace, run_host, target
from harness.recording import SHELL, counting, is_complete, numbers, summary

TAG = "x" * 100


@pytest.fixture
def zstd_guest(guest):
    if not target.sees_host:
        refused = guest.run("lttctl start --compress -o t")
        assert refused.status == 1 and "built statically" in refused.stderr
        pytest.skip("a static lttctl has no --compress")
    return guest


def zstd(data, *options):
    return subprocess.run(["zstd", *options], input=data, capture_output=True, check=True).stdout


def exported(trace):
    plain = trace.with_name(f"{trace.name}-plain")
    run_host("lttreport", "export", "--format=ctf", trace, "-o", plain).check()
    return plain


def info(trace):
    return json.loads(run_host("lttreport", "info", "--json", trace).check().stdout)


def test_it_holds_what_a_plain_session_beside_it_holds(zstd_guest, scratch):
    events = "-e 'fs_*,sched_switch,ltt_mark,statedump_*'"
    zstd_guest.check(f"""
        lttctl start a -o plain {events}; lttctl start b -o small --compress {events}
        sh -c 'exec 3</etc/passwd; cd /usr; ls -l /usr/share >/dev/null; exec true "" é'
        lttctl stop b; lttctl stop a""")

    def opens(trace):
        return [event.payload for event in trace.named("fs_open", "fs_exec", "fs_stat")
                if b"/usr/share" in event.payload]

    plain = exported(scratch / "small")
    assert opens(read_trace(plain)) == opens(read_trace(scratch / "plain")) != []
    assert is_complete(plain) and read_trace(plain).named("statedump_end")
    assert (info(scratch / "small")["notes"], info(plain)["notes"]) == ([], [])
    assert (run_host("lttreport", "files", scratch / "small").check().stdout
            == run_host("lttreport", "files", plain).check().stdout)
    assert info(scratch / "small")["bytes"] < info(plain)["bytes"] / 3


@pytest.mark.parametrize("context", ["", "--context tid,comm"])
def test_its_files_are_seekable_zstd_of_packed_events(zstd_guest, scratch, context):
    zstd_guest.check(f"lttctl record -o t --compress {context} -- ls -l /etc")
    for path in (scratch / "t").glob("*.packed.zst"):
        data = path.read_bytes()
        count, flags, magic = struct.unpack("<IBI", data[-9:])
        start = len(data) - 17 - 8 * count
        assert (flags, magic) == (0, 0x8f92eab1)
        assert struct.unpack_from("<II", data, start) == (0x184d2a5e, 8 * count + 9)
        frames, offset = [], 0
        for stored, size in struct.iter_unpack("<II", data[start + 8:-9]):
            frames.append(zstd(data[offset:offset + stored], "-d"))
            assert len(frames[-1]) == size
            offset += stored
        assert offset == start and zstd(data, "-d") == b"".join(frames)

        # If the recorder misjudged an event's length, the lengths would not add up.
        for header, events in zip(frames[::2], frames[1::2]):
            offset, number = 0, struct.unpack_from("<I", header, 12)[0]
            for _ in range(number):
                offset += int.from_bytes(events[offset + 1:offset + 4], "little")
            assert offset + 3 * number == len(events)


def test_it_rotates_and_keeps_to_the_cap(zstd_guest, scratch):
    zstd_guest.check(SHELL + f"""
        lttctl start -o /tmp/cap -e ltt_mark --compress --max-disk 1M --rotate-time 100ms
        produce -c 0 -d 200 {TAG} 0 &
        await '[ ! -e /tmp/cap/chunk-000002 -a -e /tmp/cap/chunk-000009 ]'
        kill $!; wait; lttctl stop; mv /tmp/cap t""")
    assert sum(path.stat().st_size for path in (scratch / "t").glob("*/*")) <= 1 << 20
    found = numbers(read_trace(exported(scratch / "t")), TAG)
    assert found[0] > 1 and found == counting(found[0], found[-1])


def test_a_flight_recorder_and_its_snapshots_are_compressed(zstd_guest, scratch):
    result = zstd_guest.check(f"""
        lttctl start -o t -e ltt_mark,statedump_end --flight --compress
        produce {TAG} 500; lttctl snapshot -o snapshot; lttctl stop""")
    for trace in scratch / "snapshot", scratch / "t":
        assert list(trace.glob("*.packed.zst")) and not list(trace.glob("cpu?"))
        assert numbers(read_trace(exported(trace)), TAG) == counting(1, 500)
    assert summary(result.stdout).events == 501


def test_a_killed_recorder_leaves_it_readable(zstd_guest, scratch):
    zstd_guest.check(SHELL + f"""
        lttctl start -o /tmp/killed -e ltt_mark --compress --flush-interval 20ms
        produce -c 0 -d 200 {TAG} 0 &
        await '[ $(cat /tmp/killed/cpu0.* | wc -c) -gt 4000 ]'
        kill -KILL $(daemon_of); kill $!; wait; await_end; mv /tmp/killed t""")
    found = numbers(read_trace(exported(scratch / "t")), TAG)
    assert found and found == counting(1, found[-1])
    assert [note.split(":")[0] for note in info(scratch / "t")["notes"]] == [
        "the trace is incomplete"]


@pytest.mark.host_side
@pytest.mark.parametrize("options", ["", "--max-disk 1M", "--max-disk 1M --compress"])
def test_a_running_session_is_read_without_false_alarms(guest, options):
    printed = guest.check(SHELL + f"""
        rm -rf /tmp/live; lttreport --help >/dev/null
        lttctl start -o /tmp/live {options} {"--rotate-time 300ms" * bool(options)} >&2
        produce -d 1000 n 0 >&2 &
        for i in 1 2 3 4 5; do sleep 0.7; lttreport info --json /tmp/live | tr -d '\\n'; echo; done
        kill $!; wait; lttctl stop >&2""").stdout
    for report in map(json.loads, printed.splitlines()):
        # The chunks that it found may all have been finished by the time it read them.
        assert report["events"] and (options or not report["complete"])
        for note in report["notes"]:
            assert ("still being recorded" in note or "ends within a packet" in note
                    or options and "missing chunk" in note and report["cpus"][0]["gaps"]
                    or report["lost"]), note
