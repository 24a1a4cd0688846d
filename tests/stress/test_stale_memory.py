# SPDX-License-Identifier: GPL-2.0
"""Every byte of a trace belongs to a field, and no field holds poison.

babeltrace2 would hide what follows a NUL, so the packets are taken apart here.
"""

import json
import re
from collections import Counter

import pytest

from harness import TOP
from harness.recording import HEADER_SIZE, packets, stream_files
from harness.stuck import start_and_await, with_quota

# What the buffers are filled with; then the kernel's own poisons, of freed and
# fresh slab objects, of freed pages and of the stack.
OURS = 0xdb
POISONS = bytes([OURS, 0x6b, 0x5a, 0xaa, 0xfe])
POISON_IN_TEXT = re.compile(rb"[\xdb\xaa\xfe]|kkkk|ZZZZ")

# These hold what a program left in its registers, or chose itself.
ARBITRARY = re.compile(r"arg\d|port")

FIELD = re.compile(r"(?:size = (\d+);[^_]*?(?:\{[^}]*\})?|(string|utf8)) _(\w+)(?:\[(\w+)\])?;")
EXTENDED = 255

WORKLOADS = """fd_ops, file_io, path_ops, socket_ops, sysv_ops, signals, lives,
    exec_cases, block_io, identities, uring_ops inline, places, socket_ends,
    new_identities, stuck flock, stuck posix""".split(",")

# These come at a steady rate, so on a slow host they would overwrite all the others.
TIMED = "kernel_irq_*,irq_*,softirq_*,stack_switch,stack_sample"

RARE_EVENTS = """
    modprobe ltt_nmi_test count=0; rmmod ltt_nmi_test
    small=/sys/fs/cgroup/small; echo +memory >${small%/*}/cgroup.subtree_control
    mkdir $small; echo 2M >$small/memory.max
    sh -c "echo 0 >$small/cgroup.procs; exec tail /dev/zero" || rmdir $small"""

THROTTLING = with_quota("slow", 10) + """
    taskset 1 sh -c 'echo 0 >/sys/fs/cgroup/slow/cgroup.procs
        (while :; do :; done) & for _ in 1 2 3 4 5 6 7 8; do sleep 0.13; done; kill $!; wait'"""


def layouts(metadata):
    """The context's fields, and each event's name and fields by its id."""
    context = re.search(r"event\.context := struct \{(.*?)\n\t\};", metadata, re.DOTALL)
    events = re.findall(r'\nevent \{\s*name = "(\w+)";\s*id = (\d+);(.*?)\n\};',
                        metadata, re.DOTALL)
    return (FIELD.findall(context[1]) if context else [],
            {int(number): (name, FIELD.findall(body)) for name, number, body in events})


def fields(data, position, layout):
    """Yield the name, the kind and the bytes of each field."""
    values = {}
    for bits, kind, name, length in layout:
        count = int.from_bytes(values[length[1:]], "little") if length.startswith("_") else 1
        # Any one byte of a build id may equal a poison, so it counts as one long number.
        if bits == "8" and count > 1:
            bits, count = 8 * count, 1
        for _ in range(count):
            size = (int(bits) // 8 if bits else int(length) if kind == "utf8"
                    else data.index(0, position) + 1 - position)
            values[name] = data[position:position + size]
            position += size
            yield name, kind, values[name]


def is_stale(name, kind, raw):
    if kind:
        return bool(POISON_IN_TEXT.search(raw) or raw.partition(b"\0")[2].strip(b"\0"))
    # A whole number, or either half of a long one.
    return not ARBITRARY.fullmatch(name) and any(
        part[0] in POISONS and len(set(part)) == 1 for part in (raw[:4], raw[-4:]))


def examine(directory):
    """Count the events by name, and the stale fields by event and name."""
    context, classes = layouts((directory / "metadata").read_text())
    seen, stale = Counter(), Counter()
    for path in stream_files(directory):
        data, position = path.read_bytes(), 0
        for packet in packets(path):
            end = position + packet.packet_bits // 8
            assert packet.content_bits == packet.packet_bits and not packet.stream_id
            position += HEADER_SIZE
            for _ in range(packet.events):
                extended = data[position] == EXTENDED
                number = data[position + 1:position + 3] if extended else [data[position]]
                event, layout = classes[int.from_bytes(number, "little")]
                position += 11 if extended else 4
                seen[event] += 1
                for name, kind, raw in fields(data, position, context + layout):
                    position += len(raw)
                    if is_stale(name, kind, raw):
                        stale[event, name, raw[:16]] += 1
            assert position == end, f"{path} has bytes that belong to no event"
    return seen, stale


@pytest.mark.parametrize("options, traces", [
    pytest.param("--context tid,pid,comm,uid,cgroup", ["."], id="streamed"),
    pytest.param("--flight", [".", "snapshot-1"], id="flight", marks=pytest.mark.long)])
def test_no_poison_reaches_a_trace(poisoned, scratch, options, traces, record_property):
    """Long marks fill each CPU's buffer, and then every other event goes over them."""
    config = (TOP / "build/kernel/6.12-x86_64-debug/config").read_text()
    assert "INIT_STACK_ALL_PATTERN=y" in config and "PAGE_POISONING=y" in config
    poisoned.check(f"""
        grep -qx 1 /sys/kernel/slab/names_cache/poison
        out=/tmp/{scratch.name}; mkdir -p $out/work; cd $out/work
        mkfifo ready; recluse 3>ready & read -r _ <ready || :; recluse=$!
        {start_and_await("crossed", 3)}
        stuck=$!
        lttctl start -o $out/t -e 'ltt_mark,statedump_*' {options} \\
            --stacks=blocked,execve --profile=99 --subbuf-size 256k --subbufs 16
        lttctl disable '{TIMED}'
        poison=$(printf %4000s | tr ' ' '\\{OURS:o}')
        for cpu in 0 1; do produce -c $cpu $poison 1100; done
        lttctl enable '*'; lttctl disable '{TIMED}'
        {"; ".join(f"(cd $(mktemp -d -p .); chmod 755 .; {name.strip()})" for name in WORKLOADS)}
        {RARE_EVENTS}
        {THROTTLING}
        lttctl enable '{TIMED}'; block_io; lttctl disable '{TIMED}'
        {"lttctl snapshot" if len(traces) > 1 else ""}
        lttctl stop; kill $recluse $stuck; wait; cp -r $out/t {scratch}; cd /; rm -r $out""")

    listed = json.loads(poisoned.check("lttctl list --json").stdout)["events"]
    for trace in traces:
        seen, stale = examine(scratch / "t" / trace)
        missed = {event["name"] for event in listed} - set(seen)
        record_property(trace, f"{seen.total()} events of {len(seen)} kinds; not {sorted(missed)}")

        # The marks show that poison is found where there is some.
        assert stale == {("ltt_mark", "text", bytes([OURS] * 16)): seen["ltt_mark"]}
        assert missed <= {"ltt_filter"}
