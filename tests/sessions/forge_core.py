# SPDX-License-Identifier: GPL-2.0
"""Small memory dumps that hold a flight recorder, in each format that recover reads."""

import struct
import zlib

from harness.recording import HEADER, MAGIC, ORDERS

PAGE = 4096
METADATA = 0xffffffff
INDEX = "16sQ16sIIQIIIIQQQQ"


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


def flatten(dump):
    """In the format of "makedumpfile -F", with the last piece first."""
    pieces = [struct.pack(">2Q", at, len(dump[at:at + 5000])) + dump[at:at + 5000]
              for at in reversed(range(0, len(dump), 5000))]
    header = struct.pack(">16s2Q", b"makedumpfile", 1, 1).ljust(PAGE, b"\0")
    return header + b"".join(pieces) + struct.pack(">2q", -1, -1)


def compress(core, wide=True, byte_order="little"):
    """The memory of make_core() in makedumpfile's format, which it writes only for its own kind."""
    order, first = ORDERS[byte_order], 0x100000 // PAGE
    pages = [zlib.compress(core[at:at + PAGE]) for at in range(PAGE, len(core), PAGE)]
    end = first + len(pages)
    machine = {(True, "little"): b"aarch64", (True, "big"): b"s390x",
               (False, "little"): b"armv7l", (False, "big"): b"ppc"}[wide, byte_order]
    header = struct.pack(f"{order}8sI260s65s65x{22 if wide else 10}x5I16xI",
                         b"KDUMP   ", 6, b"Linux", machine, 1, PAGE, 1, 2, end, 1)
    subheader = struct.pack(f"{order}{96 if wide else 72}xQ", end)
    bitmap = ((1 << end) - (1 << first)).to_bytes(PAGE, "little")
    table, at = b"", 4 * PAGE + 24 * len(pages)
    for page in pages:
        table += struct.pack(f"{order}QIIQ", at, len(page), 1, 0)
        at += len(page)
    return b"".join([header.ljust(PAGE, b"\0"), subheader.ljust(PAGE, b"\0"), bitmap, bitmap,
                     table, *pages])
