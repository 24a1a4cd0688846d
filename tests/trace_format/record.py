#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""The record of a version of the trace format, VERSION.txt beside this file.

Run this to bring the record of the current version up to date. It refuses if
the record would lose anything. See docs/trace-format.md.

A record has a section for each file of the traces that tests/host/samples.c
writes. Metadata has a line for each block, a range of ids for the forms of an
event, and s32/10 for a signed integer of 32 bits in base 10; events that the
trace does not use are left out. A stream has a line for each packet header
and each event, in hexadecimal, with a space between fields.
"""

import itertools
import re
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
TOP = HERE.parents[1]

HEADING = ("# SPDX-License-Identifier: GPL-2.0\n"
           "# Written by record.py, which explains the notation.\n")
SIGNATURE = "/* CTF 1.8 */"

# The trace that has every event. Its packets and its list grow with each.
GROWING = re.compile(r"events/\w+: (packet |events = )")

BLOCK = re.compile(r"^(?:typealias .*|\w+ \{\n(?s:.*?)\n\};)", re.MULTILINE)
INTEGER = re.compile(r"integer \{ size = (\d+); align = 8; "
                     r"signed = (true|false); base = (\d+); \}")
SHORT_INTEGER = re.compile(r"\b([su])(\d+)/(\d+)")
EVENT = re.compile(r'event \{ name = "(\w+)"; id = (\d+)(?:\.\.(\d+))?; (.*)')
LABEL = re.compile(r' "[^"]*" = -?\d+,')
FIELD = re.compile(r"(?:[su](\d+)/\d+(?: \{.*?\})?|(string|utf8))"
                   r" _\w+(?:\[(\w+)\])?;")

PACKET = struct.Struct("4s4s4s4s8s8s8s8s4s4s4s4s")
PACKET_SIZE = 9
EXTENDED = 255


def number(data):
    return int.from_bytes(data, "little")


def blocks(metadata):
    """Its blocks in the record's notation, with one line for each env key."""
    metadata = INTEGER.sub(
        lambda m: f"{'s' if m[2] == 'true' else 'u'}{m[1]}/{m[3]}", metadata)
    assert BLOCK.sub("", metadata).strip() == SIGNATURE
    *others, env = BLOCK.findall(metadata)

    def without_id(line):
        return re.sub(r" id = \d+;", "", line, count=1)

    lines = (" ".join(block.split()) for block in others)
    for _, forms in itertools.groupby(lines, without_id):
        first, *rest = forms
        if rest:
            low, high = EVENT.match(first)[2], EVENT.match(rest[-1])[2]
            first = first.replace(f"id = {low};", f"id = {low}..{high};", 1)
        yield first
    yield from (line.strip() for line in env.splitlines())


def ids(event):
    return range(int(event[2]), int(event[3] or event[2]) + 1)


def classes(lines):
    return {each: event for event in map(EVENT.match, lines) if event
            for each in ids(event)}


def field_ends(data, at, declaration):
    for bits, kind, length in FIELD.findall(declaration):
        if not kind and length:
            at += number(data[at - 2:at]) * int(bits) // 8
            yield at
            continue
        if kind != "string":
            at += int(length) if kind else int(bits) // 8
            yield at
            continue
        count = number(data[at - 4:at]) if length else 1
        for _ in range(count):
            at = data.index(0, at) + 1
            yield at


def stream_lines(data, metadata):
    """Yield each line of a stream, and its event's block if it has one."""
    events = classes(metadata)
    context, = (line for line in metadata if line.startswith("stream {"))
    at = 0
    while at < len(data):
        header = PACKET.unpack_from(data, at)
        yield " ".join(["packet", *map(bytes.hex, header)]), None
        end = at + number(header[PACKET_SIZE]) // 8
        at += PACKET.size
        while at < end:
            extended = data[at] == EXTENDED
            cuts = [at + n for n in ((0, 1, 3, 11) if extended else (0, 1, 4))]
            event = events[number(data[cuts[extended]:cuts[extended + 1]])]
            cuts += field_ends(data, cuts[-1], context + event[4])
            fields = (data[a:b].hex() for a, b in itertools.pairwise(cuts))
            yield " ".join([event[1], *fields]), event[0]
            at = cuts[-1]
        assert at == end, "the events do not fill their packet"


def describe(directory):
    """The record of the traces in a directory."""
    text = HEADING
    for trace in sorted(directory.iterdir()):
        metadata = list(blocks((trace / "metadata").read_text()))
        files = {path.name: list(stream_lines(path.read_bytes(), metadata))
                 for path in sorted(trace.iterdir())
                 if path.name != "metadata"}
        used = {block for lines in files.values() for _, block in lines}
        text += f"\n[{trace.name}/metadata]\n" + "".join(
            f"{line}\n" for line in metadata
            if line in used or not EVENT.match(line))
        for name, lines in files.items():
            text += f"\n[{trace.name}/{name}]\n"
            text += "".join(f"{line}\n" for line, _ in lines)
    return text


def sections(record):
    """The lines of each file, by its path."""
    return {Path(name): body.splitlines() for name, body in
            re.findall(r"^\[(.*)\]\n((?:.+\n)*)", record, re.MULTILINE)}


def expand(line):
    if event := EVENT.match(line):
        line = "\n".join(f'event {{ name = "{event[1]}"; id = {n}; {event[4]}'
                         for n in ids(event))
    return SHORT_INTEGER.sub(
        lambda m: f"integer {{ size = {m[2]}; align = 8; signed = "
                  f"{str(m[1] == 's').lower()}; base = {m[3]}; }}", line)


def rebuild(record, directory):
    """Write a record's traces, and mark them complete as lttctl does."""
    files = sections(record)
    streams = {path: b"".join(bytes.fromhex(line.partition(" ")[2])
                              for line in lines)
               for path, lines in files.items() if path.name != "metadata"}
    for path, data in streams.items():
        (directory / path).parent.mkdir(parents=True, exist_ok=True)
        (directory / path).write_bytes(data)
    for path in files.keys() - streams.keys():
        sizes = " ".join(f"{other.name}={len(data)}"
                         for other, data in streams.items()
                         if other.parent == path.parent)
        lines = [SIGNATURE, *map(expand, files[path][:-1]), "complete = 1;",
                 f'streams = "{sizes}";', "};\n"]
        (directory / path).write_text("\n".join(lines))


def layout(event):
    """All of an event's block but its ids and its labels."""
    return f"{event[1]}, {len(ids(event))} forms, {LABEL.sub('', event[4])}"


def facts(record):
    """What a record says, in words that new events and labels do not alter."""
    files = sections(record)
    for path, lines in files.items():
        events = classes(files[path.parent / "metadata"])
        for line in lines:
            name, *words = line.split()
            if event := EVENT.match(line):
                yield layout(event)
                yield from (event[1] + label for label in LABEL.findall(line))
            elif path.name != "metadata" and name != "packet":
                place = int(words[0], 16) == EXTENDED
                which = number(bytes.fromhex(words[place]))
                words[place] = f"form{ids(events[which]).index(which)}"
                yield f"{path}: {name} {' '.join(words)}"
            elif not GROWING.match(f"{path}: {line}"):
                yield f"{path}: {line}"


def broken(old, new):
    """The facts of the old record that the new one lacks."""
    kept = set(facts(new))
    return [fact for fact in dict.fromkeys(facts(old)) if fact not in kept]


def version(record):
    return int(re.search(r"^trace_format = (\d+);", record, re.MULTILINE)[1])


def main():
    subprocess.run(["make", "-s", "-C", TOP / "tests/host"], check=True)
    with tempfile.TemporaryDirectory() as directory:
        subprocess.run([TOP / "build/host/samples", directory], check=True)
        record = describe(Path(directory))
    path = HERE / f"{version(record)}.txt"
    if path.exists() and (lost := broken(path.read_text(), record)):
        sys.exit("\n    ".join([
            f"This is no longer format {version(record)}. Undo the change, or "
            "raise TRACE_FORMAT in kernel/schema/metadata.c and in "
            "lttreport. Gone:",
            *lost]))
    path.write_text(record)
    print(f"{path} is up to date")


if __name__ == "__main__":
    if sys.argv[1:]:
        sys.exit(__doc__)
    main()
