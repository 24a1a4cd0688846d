# SPDX-License-Identifier: GPL-2.0
"""Writes traces laid out and spelt as lttng-modules 2.13 writes them.

They have the metadata in packets, padded data packets with the large event
header, and a file for each CPU. Events that LTTng has too may be given in
ltt's spelling, and lose the fields that LTTng lacks.
"""

import struct
import uuid

from forge import DEAD, RUNNING, SLEEPING, Forge, Packet

PAGE = 4096
PREEMPTED, INTERRUPTIBLE, EXIT_DEAD, REPORT_IDLE = 0x100, 0x1, 0x10, 0x80
STATES = {RUNNING: PREEMPTED, SLEEPING: INTERRUPTIBLE, DEAD: EXIT_DEAD}

LACKS = {
    "sched_switch": {"prev_pid", "next_pid"},
    "sched_process_fork": {"clone_flags", "kernel_thread"},
    "sched_process_exit": {"pid", "exit_code"},
}

LAYOUT = """/* CTF 1.8 */
typealias integer { size = 8; align = 8; signed = false; } := u8;
typealias integer { size = 16; align = 8; signed = false; } := u16;
typealias integer { size = 32; align = 8; signed = false; } := u32;
typealias integer { size = 64; align = 8; signed = false; } := u64;
typealias integer { size = 64; align = 8; signed = true; } := s64;
trace {
    major = 1; minor = 8; uuid = "%s"; byte_order = le;
    packet.header := struct {
        u32 magic; u8 uuid[16]; u32 stream_id; u64 stream_instance_id;
    };
};
clock { name = "monotonic"; freq = 1000000000; offset = %d; };
typealias integer { size = 32; align = 8; map = clock.monotonic.value; }
    := time32;
typealias integer { size = 64; align = 8; map = clock.monotonic.value; }
    := time64;
stream {
    id = 0;
    packet.context := struct {
        time64 timestamp_begin; time64 timestamp_end; u64 content_size;
        u64 packet_size; u64 packet_seq_num; u64 events_discarded; u32 cpu_id;
    };
    event.header := struct {
        enum : u16 { compact = 0 ... 65534, extended = 65535 } id;
        variant <id> {
            struct { time32 timestamp; } compact;
            struct { u32 id; time64 timestamp; } extended;
        } v;
    } align(8);
};
"""


def padded(data):
    return data + bytes(-len(data) % PAGE)


class LttngPacket(Packet):
    def header(self, number, time):
        return struct.pack("<HI", number, time % (1 << 32))

    def add(self, time, name, /, **fields):
        fields = {field: value for field, value in fields.items()
                  if field not in LACKS.get(name, ())}
        if name == "sched_switch":
            state = fields["prev_state"]
            fields["prev_state"] = STATES.get(state, state)
        if name.startswith("softirq_"):
            name = "irq_" + name
        return super().add(time, name, **fields)

    def thread(self, time, tid, table, status=5, kernel=0):
        """A record of the state dump; `table` stands for its descriptors."""
        return self.add(time, "lttng_statedump_process_state", tid=tid,
                        pid=self.forge.pids.get(tid, tid), ppid=1,
                        name=f"t{tid}", type=kernel, status=status,
                        file_table_address=table)


class LttngForge(Forge):
    """A packet's `lost` counts the events dropped up to its end."""

    Packet = LttngPacket

    def __init__(self, hostname="host", domain="kernel", **keywords):
        super().__init__(**keywords)
        self.uuid = uuid.uuid5(uuid.NAMESPACE_DNS, hostname + domain)
        self.env = {"hostname": hostname, "domain": domain,
                    "tracer_name": "lttng-modules", "tracer_major": 2,
                    "tracer_minor": 13, "tracer_patchlevel": 9}

    def metadata(self):
        text = (LAYOUT % (self.uuid, self.epoch) + self.declarations()).encode()
        for at in range(0, len(text), 2000):
            part = text[at:at + 2000]
            yield padded(struct.pack("<I16s3I5B", 0x75d11d57, self.uuid.bytes,
                                     0, 8 * (37 + len(part)), 8 * PAGE, 0, 0,
                                     0, 1, 8) + part)

    def stream(self, cpu):
        for number, packet in enumerate(self.streams[cpu]):
            events = b"".join(packet.events)
            size = 84 + len(events)
            yield b"" if packet.missing else padded(struct.pack(
                "<I16sIQ6QI", 0xc1fc1fc1, self.uuid.bytes, 0, cpu, packet.begin,
                packet.end, 8 * size, 8 * (size + -size % PAGE), number,
                packet.lost, cpu) + events)

    def write(self, directory, part=slice(None)):
        """With `part`, a rotated chunk: just those packets of each CPU."""
        (directory / "index").mkdir(parents=True)
        (directory / "metadata").write_bytes(b"".join(self.metadata()))
        for cpu in self.streams:
            (directory / f"channel0_{cpu}").write_bytes(
                b"".join(list(self.stream(cpu))[part]))
        return directory
