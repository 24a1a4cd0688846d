# SPDX-License-Identifier: GPL-2.0
"""Rotation into chunks that open alone, and the cap on their size."""

import pytest

from harness import read_trace
from harness.recording import (SHELL, TINY, counting, is_complete, numbers,
                               packets, status, summary)

TAG = "x" * 200


def chunks(directory):
    found = sorted(directory.iterdir())
    assert all(is_complete(chunk) for chunk in found)
    return found


def test_chunks_by_size_open_alone_and_together(guest, scratch):
    result = guest.check(f"""
        lttctl record -o t -e ltt_mark,statedump_end --rotate-size 64k \
            --subbuf-size 16k --subbufs 64 produce -d 100 {TAG} 2000""")
    found = chunks(scratch / "t")
    traces = [read_trace(chunk) for chunk in found]

    assert len(found) >= 3
    assert all(len(trace.named("statedump_end")) == 1 for trace in traces)
    assert all(sum(f.stat().st_size for f in chunk.glob("cpu*")) >= 64 << 10
               for chunk in found[:-1])
    assert sorted(n for trace in traces
                  for n in numbers(trace, TAG)) == counting(1, 2000)
    together = read_trace(scratch / "t")
    assert numbers(together, TAG) == counting(1, 2000)
    assert summary(result.stderr).events == len(together)


def test_chunks_by_time_tile_every_cpus_time(guest, scratch):
    """CPU 1 has no events, and its chunks still cover it."""
    guest.check(SHELL + """
        lttctl start -o t -e ltt_mark --rotate-time 250ms
        produce -c 0 -d 5000 n 0 & await '[ -e t/chunk-000004 ]'
        kill $!; wait; lttctl stop""")
    found = chunks(scratch / "t")
    for cpu in "cpu0", "cpu1":
        spans = [(packets(chunk / cpu)[0].begin, packets(chunk / cpu)[-1].end)
                 for chunk in found]
        assert all(a[1] == b[0] for a, b in zip(spans, spans[1:]))
        assert all(end - begin >= 250e6 for begin, end in spans[:-1])


def test_the_cap_holds_at_all_times_and_keeps_the_newest(guest, scratch):
    """The daemon is stopped for each look, so that du sees one moment."""
    result = guest.check(SHELL + f"""
        lttctl start -o /tmp/cap -e ltt_mark --max-disk 1M >&2
        pid=$(daemon_of); produce -c 0 {TAG} 0 >&2 &
        while [ ! -e /tmp/cap/chunk-000012 -a $((looks += 1)) -le 12 ]; do
            sleep 0.1; kill -STOP $pid
            while grep -qs '^State:.[RSD]' /proc/$pid/task/*/status; do sleep 0.02; done
            echo $(find /tmp/cap -type f -exec stat -c %s {{}} +); kill -CONT $pid
        done
        await '[ ! -e /tmp/cap/chunk-000001 ]'
        kill $!; wait; lttctl pause; lttctl resume; lttctl mark last 1
        lttctl stop >&2; mv /tmp/cap t""")
    found = chunks(scratch / "t")
    sizes = [sum(map(int, line.split())) for line in result.stdout.splitlines()]
    sizes.append(sum(f.stat().st_size for c in found for f in c.iterdir()))

    assert 256 << 10 < max(sizes) <= 1 << 20
    assert f"deleted the oldest {int(found[0].name[6:]) - 1}." in result.stderr
    # The other CPU's last packet may have begun one more chunk.
    assert [number for chunk in found[-2:] for number in
            numbers(read_trace(chunk, allow_loss=True), "last")] == [1]


def test_the_cap_leaves_room_for_a_chunks_second_metadata(guest, scratch):
    """A chunk is completed by writing new metadata beside the old. The first is then deleted."""
    result = guest.check(SHELL + f"""
        lttctl start -o /tmp/cap -e ltt_mark --max-disk 1M --rotate-size 512k --flush-interval 1h
        pid=$(daemon_of); kill -STOP $pid; produce -c 0 {TAG} 4000; kill -CONT $pid
        lttctl stop; mv /tmp/cap t""")
    (second,) = chunks(scratch / "t")
    first = summary(result.stdout).bytes - sum(f.stat().st_size for f in second.glob("cpu*"))
    assert second.name == "chunk-000002"
    assert first + 2 * (second / "metadata").stat().st_size <= 1 << 20


def test_each_loss_is_reported_by_exactly_one_chunk(guest, scratch):
    result = guest.check(SHELL + f"""
        lttctl start -o t -e ltt_mark --rotate-time 100ms {TINY}
        pid=$(daemon_of)
        for round in 1 2 3; do
            kill -STOP $pid; produce -c 0 {TAG} 500; sleep 0.1; kill -CONT $pid
            lttctl status
        done; lttctl stop""")
    traces = [read_trace(chunk, allow_loss=True)
              for chunk in chunks(scratch / "t")]
    lost = [trace.lost_events for trace in traces if trace.lost_events]
    assert len(lost) >= 2
    assert sum(lost) == summary(result.stdout).lost
    assert sum(lost) + sum(map(len, traces)) == 1500


LARGE_DUMP = f"""
    long=/tmp/{"/".join(["d" * 250] * 12)}; mkdir -p $long
    for n in $(seq 3 9); do eval "exec $n<$long"; done
    for n in $(seq 8); do sleep 100 & done
    exec 3<&- 4<&- 5<&- 6<&- 7<&- 8<&- 9<&-
"""


@pytest.mark.parametrize("cap, warned", [("1M", True), ("16M", False)])
def test_dumps_that_will_take_most_of_the_cap_get_a_warning(guest, scratch, cap, warned):
    started = guest.check(
        f"{LARGE_DUMP} lttctl start -o t -e 'ltt_mark,statedump_*' --max-disk {cap}")
    assert (1 << 20) / 8 < (scratch / "t/chunk-000001/state").stat().st_size < (16 << 20) / 8
    for said in (started.stderr, status(guest)["sessions"][0]["warning"] or "",
                 guest.check("lttctl stop").stderr):
        assert ("take most of --max-disk" in said) == warned


def test_so_do_those_of_chunks_that_time_cuts_short(guest):
    started = guest.check(SHELL + f"""{LARGE_DUMP}
        t=$(mktemp -d)/t
        lttctl start -o $t -e 'statedump_*' --max-disk 2M --rotate-size 1M --rotate-time 10ms
        await '[ ! -e $t/chunk-000001 ]'""")
    assert not started.stderr
    assert "take most of --max-disk" in guest.check("lttctl stop").stderr


def test_a_dump_that_breaches_the_cap_still_leaves_room_for_events(guest, scratch):
    guest.check(3 * LARGE_DUMP + """
        t=$(mktemp -d)/t
        lttctl start -o $t -e 'ltt_mark,statedump_*' --max-disk 1M
        produce -c 0 kept 20; lttctl stop; mv $t t""")
    assert (chunks(scratch / "t")[-1] / "state").stat().st_size > 400 << 10
    assert numbers(read_trace(scratch / "t"), "kept") == counting(1, 20)
