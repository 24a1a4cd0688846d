# SPDX-License-Identifier: GPL-2.0
"""The harness itself: other tests are worth no more than it is."""

import struct

import pytest

from harness import GuestDied, read_trace, run_host, target

METADATA = """/* CTF 1.8 */
typealias integer { size = 32; align = 8; signed = true; } := s32;
typealias integer { size = 32; align = 8; } := u32;
typealias integer { size = 32; align = 8; base = 16; } := x32;
typealias integer { size = 32; align = 8; base = 8; } := o32;
trace { major = 1; minor = 8; byte_order = le; };
env { hostname = "example"; domain = "kernel"; };
clock { name = monotonic; freq = 1000000000; offset_s = 1700000000; };
typealias integer { size = 64; align = 8; map = clock.monotonic.value; } := ns;
stream {
    packet.context := struct {
        ns timestamp_begin; ns timestamp_end;
        u32 content_size; u32 packet_size;
        u32 packet_seq_num; u32 events_discarded;
        u32 cpu_id; s32 start_tid;
    };
    event.header := struct { u32 id; ns timestamp; };
};
event { id = 0; name = "empty"; fields := struct { }; };
event { id = 1; name = "sched_switch"; fields := struct { s32 next_tid; }; };
event { id = 3; name = "sched_process_exec"; fields := struct { s32 tid; }; };
event {
    id = 4; name = "ltt_filter";
    fields := struct { s32 tid; u32 passes; };
};
event {
    id = 2; name = "mixed";
    context := struct { string comm; };
    fields := struct {
        s32 negative; x32 hex; o32 octal;
        enum : u32 { "one" = 1 } known; enum : u32 { "one" = 1 } unknown;
        u32 count; string words[count]; u32 pair[2]; u32 none[0];
    };
};
"""


def event(number, time, payload=b""):
    return struct.pack("<IQ", number, time) + payload


def packet(sequence, events, cpu=0, tid=7, lost=0):
    """It covers the times from sequence * 100 to 99 later."""
    body = b"".join(events)
    bits = (40 + len(body)) * 8
    return struct.pack("<QQ5Ii", sequence * 100, sequence * 100 + 99, bits,
                       bits, sequence, lost, cpu, tid) + body


def switch(time, tid):
    return event(1, time, struct.pack("<i", tid))


def write_trace(directory, *streams):
    (directory / "metadata").write_text(METADATA)
    for number, stream in enumerate(streams):
        (directory / f"cpu{number}").write_bytes(stream)
    return directory


def test_values_are_read_exactly(scratch):
    words = [bytes(range(1, 256)), b"", b'" }, event.fields = { x = 1 \\x41']
    body = (words[2] + b"\0" + struct.pack("<i5I", -5, 0xbeef, 0o644, 1, 9, 3)
            + b"\0".join(words) + b"\0" + struct.pack("<2I", 0, 10))
    write_trace(scratch, packet(0, [event(2, 42, body), event(0, 43)], cpu=3))

    mixed, empty = read_trace(scratch)
    assert (mixed.name, mixed.time, mixed.cpu) == ("mixed", 42, 3)
    assert mixed.context == {"comm": words[2]}
    assert mixed.fields == {
        "negative": -5, "hex": 0xbeef, "octal": 0o644, "known": 1,
        "unknown": 9, "count": 3, "words": words, "pair": [0, 10], "none": []}
    assert (mixed["known"].label, mixed["unknown"].label) == ("one", None)
    assert (empty.name, empty.fields) == ("empty", {})


def test_tid_follows_switches_and_packets(scratch):
    write_trace(
        scratch,
        packet(0, [event(0, 1), switch(3, 8), event(0, 5)])
        + packet(1, [event(0, 101)]),
        packet(0, [event(0, 4)], cpu=1, tid=9))

    assert [(e.time, e.tid) for e in read_trace(scratch)] == [
        (1, 7), (3, 7), (4, 9), (5, 8), (101, 7)]


def test_tid_follows_exec_and_the_filter(scratch):
    changes = [(4, struct.pack("<iI", 5, 1)), (3, struct.pack("<i", 6)),
               (4, struct.pack("<iI", 6, 0))]
    write_trace(scratch, packet(0, [event(number, 1, body) + event(0, 1)
                                    for number, body in changes], tid=-1))

    assert [e.tid for e in read_trace(scratch)] == [5, 5, 6, 6, 6, -1]


def test_losses_fail_unless_allowed(scratch):
    write_trace(scratch, packet(0, [event(0, 1)])
                + packet(1, [event(0, 101)], lost=1)
                + packet(4, [event(0, 401)], lost=13))

    with pytest.raises(AssertionError, match="discarded"):
        read_trace(scratch)
    trace = read_trace(scratch, allow_loss=True)
    assert (len(trace), trace.lost_events, trace.lost_packets) == (3, 13, 2)


def test_a_loss_without_a_number_always_fails(scratch):
    write_trace(scratch, packet(0, [event(0, 1)], lost=5))
    if not run_host("babeltrace2", scratch).check().stderr:
        pytest.skip("babeltrace2 2.1 says nothing of losses before the first packet")
    with pytest.raises(AssertionError, match="may have discarded"):
        read_trace(scratch, allow_loss=True)


def test_a_damaged_trace_fails(scratch):
    write_trace(scratch, packet(0, [event(0, 1)])[:-1])
    with pytest.raises(AssertionError, match="babeltrace2 failed"):
        read_trace(scratch)


def test_the_guest_is_the_target(guest):
    release, machine, elf, pages, size = guest.check("""
        uname -r; uname -m; od -An -tu1 -j4 -N2 "$(which produce)"
        cat /proc/1/statm; grep VmSize /proc/1/status""").stdout.splitlines()
    assert release.startswith(f"{target.kernel}.")
    assert machine == {"arm64": "aarch64", "arm": "armv7l"}.get(target.arch,
                                                                target.arch)
    assert list(map(int, elf.split())) == [
        target.word_size // 4, 1 if target.byte_order == "little" else 2]
    assert int(size.split()[1]) << 10 == int(pages.split()[0]) * target.page_size


def test_scripts_share_the_scratch_directory(guest, scratch):
    (scratch / "in").write_text("from the host")
    result = guest.run("cat in; echo oops >&2; pwd >out; exit 3")
    assert (result.status, result.stdout, result.stderr) == (
        3, "from the host", "oops\n")
    assert (scratch / "out").read_text() == f"{scratch}\n"


def test_check_stops_at_the_first_failure(guest, scratch):
    with pytest.raises(AssertionError, match="exit status 1"):
        guest.check("false; touch reached")
    assert not (scratch / "reached").exists()


def test_reset_restores_the_guest(guest):
    online = "/sys/devices/system/cpu/cpu1/online"
    pid = int(guest.check(f"echo 0 >{online}; sleep 999 & echo $!").stdout)
    guest.check(f"test -e /proc/{pid}/exe")
    guest.reset()
    guest.check(f"test ! -e /proc/{pid}/exe; grep -q 1 {online}")


@pytest.mark.host_side
def test_a_guest_fails_with_its_console_and_boots_again(boot):
    guest = boot()
    with pytest.raises(GuestDied, match="BUG: for a test"):
        guest.run("echo '<3>BUG: for a test' >/dev/kmsg")
    guest.check("echo '<3>last words' >/dev/kmsg")
    with pytest.raises(GuestDied, match="(?s)no answer.*last words"):
        guest.run("sleep 999", timeout=1)
