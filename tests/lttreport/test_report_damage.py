# SPDX-License-Identifier: GPL-2.0
"""No altered byte changes an answer without a word."""

import random
import shutil

import pytest

from forge import Forge, checksum_entry, crc32c
from harness import read_trace, run_host
from harness.recording import packets, stream_files
from reports import report, text


def calls(**keywords):
    """Three packets of ten calls each, whose results count up from 1."""
    forge = Forge(**keywords)
    for begin in 0, 100, 200:
        packet = forge.packet(0, begin, begin + 100, tid=7)
        for time in range(begin, begin + 100, 10):
            packet.enter(time + 1, "getppid").leave(time + 2, time // 10 + 1)
    return forge


def results(trace):
    return [line["ret"] for line in report("log", trace)["log"] if line["kind"] == "call"]


def alter(path, offset, bits=1):
    data = bytearray(path.read_bytes())
    data[offset] ^= bits
    path.write_bytes(data)


def test_a_recording_has_the_checksums_that_the_manual_describes(errands):
    expected = []
    for path in stream_files(errands.trace):
        data, offset = path.read_bytes(), 0
        for header in packets(path):
            expected.append(checksum_entry(data[offset:offset + header.packet_bits // 8]))
            offset += header.packet_bits // 8
    entries = (errands.trace / ".checksums").read_bytes()
    assert sorted(entries[at:at + 12] for at in range(0, len(entries), 12)) == sorted(expected)

    before, _, seal = (errands.trace / "metadata").read_bytes().rpartition(b"\tmetadata_checksum")
    assert seal == b" = %d;\n};\n" % crc32c(before)
    assert report("info", errands.trace)["notes"] == []


def assert_each_is_told(trace, places):
    clean = run_host("lttreport", "log", trace).check()
    for path, offset, bits in places:
        alter(path, offset, bits)
        done = run_host("lttreport", "log", trace)
        assert done.status in (0, 1), (path, offset, done.stderr)
        assert done.stdout == clean.stdout or done.stderr != clean.stderr, (path, offset)
        alter(path, offset, bits)


def test_no_altered_byte_of_a_real_trace_changes_the_log_in_silence(errands, scratch):
    trace, dice = shutil.copytree(errands.trace, scratch / "trace"), random.Random(1)
    assert_each_is_told(trace, [(path, dice.randrange(path.stat().st_size), dice.randrange(1, 256))
                                for path in sorted(trace.iterdir()) for _ in range(30)])


@pytest.mark.parametrize("compressed", [False, True])
def test_nor_does_any_byte_of_a_small_one(scratch, compressed):
    trace = calls().write(scratch / "trace", checked=True, compressed=compressed)
    stream, = trace.glob("cpu0*")
    assert_each_is_told(trace, [(path, offset, 1 << offset % 8)
                                for path in (stream, trace / ".checksums")
                                for offset in range(path.stat().st_size * 2 // 3)])


@pytest.mark.parametrize("order", ["little", "big"])
@pytest.mark.parametrize("offset", [0, 17, 49, 64 + 16], ids=["magic", "time", "size", "result"])
def test_a_damaged_packet_is_a_gap_in_every_report(scratch, order, offset):
    trace = calls(order=order).write(scratch / "trace", checked=True)
    alter(trace / "cpu0", 304 + offset)
    assert results(trace) == [*range(1, 11), *range(21, 31)]
    for command in "time", "syscalls", "files", "procs", "stalls", "info", "log":
        result = report(command, trace)
        assert not result["complete"]
        assert any("cpu0 is damaged" in note and "at byte 304" in note for note in result["notes"])
    assert report("time", trace)["cpus"][0]["unknown_ns"] >= 100

    text("repair", trace, "-o", scratch / "new")
    assert [event["ret"] for event in read_trace(scratch / "new", allow_loss=True)
            .named("kernel_arch_syscall_exit")] == results(trace)
    assert "checksum" not in text("info", scratch / "new")


def test_without_checksums_a_packet_that_does_not_decode_gives_no_event(scratch):
    trace = calls().write(scratch / "trace")
    alter(trace / "cpu0", 304 + 64 + 24 * 5, 0x40)
    assert results(trace) == [*range(1, 11), *range(21, 31)]


def test_lost_checksums_and_edited_metadata_are_told_and_cost_no_event(scratch):
    trace = calls(hostname="one").write(scratch / "trace", checked=True)
    (trace / ".checksums").unlink()
    (trace / "metadata").write_text((trace / "metadata").read_text().replace('"one"', '"two"'))
    assert results(trace) == list(range(1, 31))
    said = text("info", trace)
    assert "3 packets have no checksum" in said and "metadata fails its checksum" in said


@pytest.mark.parametrize("order", ["little", "big"])
def test_a_compressed_trace_that_was_cut_anywhere_keeps_its_whole_packets(scratch, order):
    trace = calls(order=order, complete=0).write(scratch / "trace", checked=True, compressed=True)
    stream = trace / "cpu0.packed.zst"
    data, seen = stream.read_bytes(), set()
    for size in range(len(data), len(data) // 2, -7):
        stream.write_bytes(data[:size])
        assert "damaged" not in text("info", trace)
        seen.add(tuple(results(trace)))
    assert seen == {tuple(range(1, last + 1)) for last in (10, 20, 30)}
