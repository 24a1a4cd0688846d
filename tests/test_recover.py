# SPDX-License-Identifier: GPL-2.0
"""Flight recorders from the memory of a kernel that panicked."""

import random
import struct

import pytest

from harness import GuestDied, read_trace, run_host
from harness.recording import (HEADER, MAGIC, ORDERS, counting, environment,
                               is_complete, numbers, packets, summary)

PAGE = 4096
METADATA = 0xffffffff
INDEX = "16sQ16sIIQIIIIQQQQ"


def test_the_last_events_before_a_panic_are_recovered(boot, scratch):
    """By the host's lttctl, whatever the guest's words, pages and byte order."""
    guest = boot("--memory", "384M", "--vmcore", "core")
    guest.check("""
        lttctl record -o /tmp/ended --flight -e ltt_mark true
        lttctl start streaming -o /tmp/s -e ltt_mark
        lttctl start small -o /tmp/a --flight -e ltt_mark,fs_rmdir \
            --subbuf-size 16k --subbufs 4
        lttctl disable small fs_rmdir
        lttctl start full -o /tmp/b --flight
        produce -c 0 busy 6000; produce -c 1 calm 10""")
    with pytest.raises(GuestDied, match="Kernel panic"):
        guest.run("echo c >/proc/sysrq-trigger")
    result = run_host("lttctl", "recover", "core", "-o", "t", cwd=scratch)
    (scratch / "core").unlink()

    assert not result.check().stderr
    assert {path.name for path in (scratch / "t").iterdir()} == {"small", "full"}
    assert is_complete(scratch / "t/small") and is_complete(scratch / "t/full")

    small = read_trace(scratch / "t/small")
    env = environment(scratch / "t/small")
    assert numbers(small, "busy") == counting(env["overwritten"] + 1, 6000)
    assert numbers(small, "calm") == counting(1, 10)
    assert env["overwritten"] > 0 and env["recovered"] == 1
    assert env["events"] == "ltt_mark"

    full = read_trace(scratch / "t/full")
    assert numbers(full, "busy") == counting(1, 6000)
    assert full.named("fs_open")[-1]["filename"] == b"/proc/sysrq-trigger"
    assert f"/full: {len(full)} events" in result.stdout


def make_core(wide=True, byte_order="little", page=PAGE, elf_order=None):
    """A core written from the uapi header alone: one CPU, three sub-buffers.

    Pages: 0 and 1 the indexes, 2 the metadata, 3 the writer's position, then
    the buffer, backwards. Packets 5 and 6 are closed, and 7 is open.
    """
    start, base, text = 0x100000, 0xc0000000, b"env {\n};\n"
    word, elf_order = "Q" if wide else "I", elf_order or byte_order
    memory = bytearray(16 * page)
    buffer = bytearray(12 * page)
    subbuf = 4 * page

    def put(layout, offset, *values, into=memory, order=byte_order):
        struct.pack_into(ORDERS[order] + layout, into, offset, *values)

    def index(at, number, size, pages):
        put(f"{INDEX}{len(pages)}Q", at * page, b"ltt crash index",
            start + at * page, b"session", number, page, size, 0, len(pages),
            subbuf, 8 if wide else 4, base,
            *(start + 3 * page + offset for offset in (0, 8, 16)),
            *(start + n * page for n in pages))

    index(0, METADATA, len(text), [2])
    index(1, 0, len(buffer), range(15, 3, -1))
    memory[2 * page:2 * page + len(text)] = text
    put(word, 3 * page, base + 5000)
    put("2Q", 3 * page + 8, 777, 63)
    for seq, events, bits in (5, 10, 8 * 9000), (6, 10, 8 * 200), (7, 60, 0):
        put(HEADER, (seq - 1) % 3 * subbuf, MAGIC, 0, 0, events, 100 * seq,
            bits and 100 * seq + 100, 0, seq, bits, bits, 0, 1, into=buffer)
    for n in range(12):
        memory[(15 - n) * page:(16 - n) * page] = buffer[n * page:][:page]

    size = len(memory)
    ident = b"\x7fELF" + bytes([1 + wide, 1 + (elf_order == "big"), 1])
    header = bytearray(PAGE)
    length, entry = (64, 56) if wide else (52, 32)
    put(f"16sHHI3{word}I3H", 0, ident, 4, 0, 1, 0, length, 0, 0, length, entry,
        1, into=header, order=elf_order)
    put("II6Q" if wide else "8I", length,
        *((1, 0, PAGE, 0, start, size, size, 0) if wide
          else (1, PAGE, 0, start, size, size, 0, 0)),
        into=header, order=elf_order)
    return header + memory


def recover(scratch, core, output="t"):
    (scratch / "core").write_bytes(core)
    return run_host("lttctl", "recover", "core", "-o", output, cwd=scratch,
                    timeout=60)


@pytest.mark.parametrize("wide", [True, False], ids=["ELF64", "ELF32"])
@pytest.mark.parametrize("byte_order", ORDERS)
@pytest.mark.parametrize("page", [PAGE, 16 * PAGE])
def test_the_open_packet_is_closed(scratch, wide, byte_order, page):
    result = recover(scratch, make_core(wide, byte_order, page)).check()
    assert [(p.seq, p.events, p.end, p.packet_bits // 8)
            for p in packets(scratch / "t/cpu0", byte_order)] == [
        (5, 10, 600, 9000), (6, 10, 700, 200), (7, 3, 777, 5000)]
    assert summary(result.stdout).overwritten == 40
    assert is_complete(scratch / "t")


def test_the_elf_header_may_have_the_other_byte_order(scratch):
    """As in QEMU's dumps of ppc64le."""
    recover(scratch, make_core(elf_order="big")).check()
    assert [p.seq for p in packets(scratch / "t/cpu0", "little")] == [5, 6, 7]


def test_a_core_that_is_cut_short_gives_an_incomplete_trace(scratch):
    result = recover(scratch, make_core()[:-PAGE])
    assert "cut short" in result.stderr and "incomplete" in result.stderr
    assert [p.seq for p in packets(scratch / "t/cpu0")] == [5, 6]
    assert not is_complete(scratch / "t")


@pytest.mark.parametrize("core, message", [
    (b"", "not an ELF core"),
    (b"KDUMP   " * 20, "compressed dump"),
    (make_core()[:16] + b"\2" + make_core()[17:], "not a core file"),
    (make_core()[:100], "damaged or cut off"),
    (make_core().replace(b"ltt crash", b"---------"), "no flight recorder"),
], ids=["empty", "kdump", "program", "headless", "no session"])
def test_a_useless_file_is_explained(scratch, core, message):
    result = recover(scratch, core)
    assert result.status == 1 and message in result.stderr
    assert not (scratch / "t").exists()


@pytest.mark.parametrize("byte_order", ORDERS)
def test_a_damaged_core_gives_whole_packets_or_an_error(scratch, byte_order):
    generator = random.Random(1)
    headers = [(0, 120), (PAGE, 112), (2 * PAGE, 200), (4 * PAGE, 24),
               *((page * PAGE, 64) for page in (8, 12, 16))]
    statuses = set()
    for attempt in range(150):
        core = make_core(byte_order=byte_order)
        for start, size in generator.choices(headers, k=2):
            core[start + generator.randrange(size)] = generator.choice(
                [0, 1, 0x7f, 0x80, 0xff])
        statuses.add(recover(scratch, core, f"t{attempt}").status)
        for stream in scratch.glob(f"t{attempt}/**/cpu*"):
            assert packets(stream, byte_order)
    assert statuses == {0, 1}
