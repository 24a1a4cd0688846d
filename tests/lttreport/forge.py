# SPDX-License-Identifier: GPL-2.0
"""Writes traces in ltt's format, for cases that a kernel gives only by luck.

The layout is that of docs/trace-format.md. Every number is an s64, except
that a syscall, given by name, is an enumeration. A list is an array.
"""

import struct
import subprocess

DUMP = 0xffffffff
EPOCH = 1700000000 * 10**9
RUNNING, SLEEPING, DEAD = 0, 1, 5
SYSCALLS = ["read", "write", "openat", "execve", "pause", "exit", "getppid",
            "mmap2", "socketcall", "close", "dup2", "unshare", "close_range", "rename"]

EVENTS = """
    kernel_arch_syscall_entry kernel_arch_syscall_exit kernel_trap_entry
    kernel_trap_exit kernel_page_fault_entry kernel_page_fault_exit
    kernel_irq_entry kernel_irq_exit kernel_user_return_entry
    kernel_user_return_exit softirq_entry softirq_exit sched_switch
    sched_waking sched_wakeup sched_wakeup_new sched_process_fork
    sched_process_exec sched_process_exit task_rename fs_open fs_fd_install
    fs_close fs_chdir fs_read fs_write
""".split()
MORE_EVENTS = """
    kernel_user_tick fs_unshare fs_close_range fs_dup fs_rename fs_unlink fs_sendfile
    fs_exec net_send net_recv signal_generate statedump_thread statedump_fd statedump_cwd
""".split()


def stock(*without):
    """The env of a trace from a stock kernel that had no hook for some events."""
    need_patches = ["kernel_trap_entry", "kernel_trap_exit"]
    return {"source": "stock", "events_need_patches": " ".join(need_patches),
            "events_without_hook": " ".join(without),
            "events": " ".join(name for name in EVENTS + MORE_EVENTS
                               if name not in [*need_patches, *without])}


LAYOUT = """/* CTF 1.8 */
typealias integer { size = 8; align = 8; signed = false; } := u8;
typealias integer { size = 16; align = 8; signed = false; } := u16;
typealias integer { size = 32; align = 8; signed = false; } := u32;
typealias integer { size = 32; align = 8; signed = true; } := s32;
typealias integer { size = 64; align = 8; signed = false; } := u64;
typealias integer { size = 64; align = 8; signed = true; } := s64;
trace {
    major = 1; minor = 8; byte_order = %s;
    packet.header := struct {
        u32 magic; u32 stream_id; u32 stream_instance_id;
    };
};
clock { name = monotonic; freq = 1000000000; offset = %d; };
typealias integer { size = 24; align = 8; map = clock.monotonic.value; }
    := time24;
typealias integer { size = 64; align = 8; map = clock.monotonic.value; }
    := time64;
stream {
    id = 0;
    packet.context := struct {
        time64 timestamp_begin; time64 timestamp_end; u64 events_discarded;
        u64 packet_seq_num; u32 content_size; u32 packet_size; u32 cpu_id;
        s32 start_tid;
    } align(64);
    event.header := struct {
        enum : u8 { compact = 0 ... 254, extended = 255 } id;
        variant <id> {
            struct { time24 timestamp; } compact;
            struct { u%d id; time64 timestamp; } extended;
        } v;
    };
};
"""


def type_of(name, value):
    if name == "syscall_id" and isinstance(value, str):
        return f"enum : s64 {{ {', '.join(SYSCALLS)} }}"
    return "string" if isinstance(value, str) else "u64" if isinstance(value, list) else "s64"


def crc32c(data):
    crc = 0xffffffff
    for byte in data:
        crc = crc >> 8 ^ CRC_TABLE[(crc ^ byte) & 0xff]
    return crc ^ 0xffffffff


def remainder(value):
    for _ in range(8):
        value = value >> 1 ^ 0x82f63b78 * (value & 1)
    return value


CRC_TABLE = [remainder(byte) for byte in range(256)]


def checksum_entry(packet):
    both = struct.pack("<II", crc32c(packet[:64]), crc32c(packet[64:]))
    return both + struct.pack("<I", crc32c(both))


def zstd(data, *options):
    return subprocess.run(["zstd", "-q", *options], input=data, capture_output=True,
                          check=True).stdout


class Packet:
    def __init__(self, forge, begin, end, tid, lost):
        self.forge = forge
        self.begin, self.end, self.tid, self.lost = begin, end, tid, lost
        self.last = begin
        self.events = []
        self.missing = False

    def header(self, number, time):
        order = self.forge.order
        if number < 255 and time - self.last < 1 << 24:
            return bytes([number]) + (time % (1 << 24)).to_bytes(3, order)
        return b"\xff" + number.to_bytes(self.forge.id_size, order) + time.to_bytes(8, order)

    def add(self, time, name, /, **fields):
        fields = {key: item for field, value in fields.items() for key, item in (
            [(f"{field}_length", len(value)), (f"{field}[_{field}_length]", value)]
            if isinstance(value, list) else [(field, value)])}
        layout = name, tuple((f, type_of(f, v)) for f, v in fields.items())
        number = self.forge.classes.setdefault(layout, len(self.forge.classes))
        data = self.header(number, time)
        for field, value in fields.items():
            if field == "syscall_id" and isinstance(value, str):
                value = SYSCALLS.index(value)
            for item in value if isinstance(value, list) else [value]:
                data += (item.encode() + b"\0" if isinstance(item, str)
                         else item.to_bytes(8, self.forge.order, signed=True))
        self.last = time
        self.events.append(data)
        return self

    def packed(self):
        """Its events as they are before compression."""
        order, last, events, steps = self.forge.order, self.begin, b"", []
        for event in self.events:
            time = int.from_bytes(event[1:4], order)
            steps.append(time - last)
            last = time
            events += event[:1] + len(event).to_bytes(3, order) + event[4:]
        return events + bytes(step >> shift & 0xff for shift in (0, 8, 16) for step in steps)

    def enter(self, time, syscall):
        return self.add(time, "kernel_arch_syscall_entry", syscall_id=syscall)

    def leave(self, time, ret=0):
        return self.add(time, "kernel_arch_syscall_exit", ret=ret)

    def wake(self, time, tid):
        return self.add(time, "sched_wakeup", tid=tid)

    def switch(self, time, prev, state, to):
        pids = self.forge.pids
        return self.add(time, "sched_switch", prev_comm=f"t{prev}",
                        prev_tid=prev, prev_pid=pids.get(prev, prev),
                        prev_state=state, next_comm=f"t{to}", next_tid=to,
                        next_pid=pids.get(to, to))


class Forge:
    """`pids` gives the process of each thread that is not its leader, and
    `epoch` the time since 1970 when the clock read 0."""

    Packet = Packet

    def __init__(self, order="little", pids=None, epoch=EPOCH, **env):
        self.order = order
        self.epoch = epoch
        self.pids = pids or {}
        self.classes = {}
        self.streams = {}
        self.env = {"tracer_name": "ltt", "domain": "kernel",
                    "trace_format": 2, "session_uuid": "forged",
                    "machine": "x86_64", "abi": "x86_64", "mode": "discard",
                    "events": " ".join(EVENTS), "complete": 1} | env
        self.id_size = 1 if env.get("trace_format") == 1 else 2

    def packet(self, cpu, begin, end, tid=0, lost=0):
        packet = self.Packet(self, begin, end, tid, lost)
        self.streams.setdefault(cpu, []).append(packet)
        return packet

    def stream(self, cpu):
        header = {"little": "<", "big": ">"}[self.order] + "4I4Q3Ii"
        for number, packet in enumerate(self.streams[cpu], 1):
            if packet.missing:
                continue
            events = b"".join(packet.events)
            bits = 8 * (64 + len(events))
            yield struct.pack(header, 0xc1fc1fc1, 0, cpu, len(packet.events),
                              packet.begin, packet.end, packet.lost, number,
                              bits, bits, 0 if cpu == DUMP else cpu,
                              packet.tid) + events

    def declarations(self, **env):
        text = ""
        for (name, fields), number in self.classes.items():
            members = "".join(f"{kind} _{field}; " for field, kind in fields)
            text += (f'event {{ name = "{name}"; id = {number}; '
                     f"stream_id = 0; fields := struct {{ {members}}};\n}};\n")
        text += "env {\n"
        for key, value in (self.env | env).items():
            text += (f'\t{key} = "{value}";\n' if isinstance(value, str)
                     else f"\t{key} = {value};\n")
        return text + "};\n"

    def compressed(self, cpu):
        """Without a seek table, as from a recorder that was killed."""
        present = [packet for packet in self.streams[cpu] if not packet.missing]
        return b"".join(zstd(data[:64]) + zstd(packet.packed())
                        for data, packet in zip(self.stream(cpu), present))

    def checksums(self):
        return b"".join(checksum_entry(packet)
                        for cpu in self.streams for packet in self.stream(cpu))

    def metadata(self, **env):
        return (LAYOUT % (f"{self.order[0]}e", self.epoch, 8 * self.id_size)
                + self.declarations(**env))

    def write(self, directory, checked=False, compressed=False):
        """Without `checked`, it is as from before traces had checksums."""
        directory.mkdir(parents=True)
        sizes = []
        for cpu in self.streams:
            name = "state" if cpu == DUMP else f"cpu{cpu}"
            data = b"".join(self.stream(cpu))
            sizes.append(f"{name}={len(data)}")
            (directory / (name + ".packed.zst" * compressed)).write_bytes(
                self.compressed(cpu) if compressed else data)

        text = self.metadata(streams=" ".join(sizes))
        if checked:
            count = (directory / ".checksums").write_bytes(self.checksums()) // 12
            text = text.removesuffix("};\n") + f"\tchecksums = {count};\n"
            text += f"\tmetadata_checksum = {crc32c(text.encode())};\n}};\n"
        (directory / "metadata").write_text(text)
        return directory
