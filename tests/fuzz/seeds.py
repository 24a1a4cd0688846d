# SPDX-License-Identifier: GPL-2.0
"""The first inputs of each target, in the form that its C file describes."""

import random
import re
import struct

from forge import DUMP, Forge
from forge_core import PAGE, flatten, make_core
from forge_lttng import LttngForge
from harness import TOP


def words(line):
    return line.replace(" ", "\0").encode()


def patches(image):
    for run in re.finditer(rb"[^\0](?:.{0,100}[^\0])?", bytes(image), re.S):
        data = image[run.start():run.end() + 8]
        yield run.start().to_bytes(3, "big") + bytes([len(data)]) + data


def lttctl_options(directory):
    for line in ["web -o t --flush-interval 1.5ms --rotate-size 64KiB --max-disk 2G",
                 "--rotate-time 2min --subbuf-size 20k --subbufs 4 --keep-running",
                 "-e fs_*,default --raw-args --no-argv --context tid,comm -- ls",
                 "-p 1,2 -f --uid web,0 --cgroup a/b --syscalls read,open* -- ls",
                 "--trigger-slow 200ms:read --trigger-killed SEGV,9,any --flight",
                 "--max-snapshots=3 --evnts x", "-e open", "--syscalls raed", "--help"]:
        for purpose in range(3):
            yield bytes([purpose]) + words(line)


def lttctl_control(directory):
    """A struct reply: its status has a name at 1032, and its numbers from 6528."""
    reply = bytearray(7000)
    reply[1032:1035] = b"web"
    struct.pack_into("9Q12I", reply, 6528, *range(900, 0, -100), 0, 7, 0, 0, 2, 16384, 2,
                     3, 1, 1, 2, 1)
    for command in range(6):
        yield bytes([command, 0, 0]) + b"".join(patches(reply))
    # Texts without an end, a name that is none, and losses from buffers of no size.
    yield b"\0\0a"
    yield b"\0\0\0" + b"".join(patches(reply.replace(b"web", b"\033[H")))
    yield b"\2\0\0" + b"".join(patches(reply[:6600]))


def lttctl_recover(directory):
    for wide in True, False:
        for order in "little", "big":
            core = make_core(wide, order)
            yield b"\0" + b"".join(patches(core))

    yield b"\0" + b"".join(patches(flatten(make_core())))

    # A second session, in pages that the first leaves empty.
    core = make_core()
    core[7 * PAGE:8 * PAGE] = core[PAGE:2 * PAGE].replace(b"session", b"another")
    struct.pack_into("<Q", core, 7 * PAGE + 16, 0x100000 + 6 * PAGE)
    text = b'env {\n\ttrace_name = "web";\n};\n'
    core[3 * PAGE:3 * PAGE + len(text)] = text
    for index in 1, 7:
        struct.pack_into("<Q", core, index * PAGE + 48, len(text))
    yield b"\0" + b"".join(patches(core))


def calls(cpus=(0,), **keywords):
    forge = Forge(events="kernel_arch_syscall_entry sched_switch", **keywords)
    for cpu in cpus:
        for begin in 0, 100, 1 << 25:
            (forge.packet(cpu, begin, begin + (1 << 25 if begin > 100 else 100), 7, begin // 50)
             .enter(begin + 1, "read").add(begin + 2, "fs_open", filename="/a")
             .leave(begin + (1 << 25 if begin > 100 else 3), 1))
    return forge


def lttctl_trim(directory):
    stream = b"".join(calls().stream(0))
    yield from (stream, stream[:-5], stream[30:])


def lttreport_options(directory):
    for line in ["--json --pid 1,2 --comm a --host b --top 3 -o x --format svg in more",
                 "--begin 1.5 --end -20ms in", "--begin @5.5 --end @7000000000 in",
                 "--begin 22:14 --end 23:03:59.2 in", "--begin +1µs --end=2h \u202e\U0001f600"]:
        for extent in range(3):
            yield bytes([extent, line.startswith("--json")]) + words(line)


def lttreport_directory(directory):
    def metadata(forge, streams="cpu0=327"):
        text = forge.metadata(streams=streams).replace(
            "s64 _argc;", "u16 _argc; string _argv[_argc]; u16 _more[_argc];")
        return re.sub(r"(?m)^ +| (?=[={}:])|(?<=[={;]) ", "", text).encode()

    first = calls((0, 1), hostname="a")
    first.streams[0][0].add(9, "fs_exec", argc=0)
    for checksums in b"", first.checksums():
        own = [metadata(first), b"".join(first.stream(0)), first.compressed(1), checksums]
        for command in range(8):
            yield bytes([command]) + b"\n--\n".join(own)
    for second in (calls((1, DUMP), hostname="a"), calls((1, DUMP), mode="flight"),
                   calls((1, DUMP), hostname="b", session_uuid="b", order="big")):
        files = [*own[:2], b"", b"", metadata(second, "cpu1=9 cpu2=9"),
                 b"".join(second.stream(1)), b"".join(second.stream(DUMP))]
        for command in range(4):
            yield bytes([command]) + b"\n--\n".join(files)
    for domain in "kernel", "ust":
        yield (b'\0\ntrace { uuid = "a"; };\n' + LttngForge(domain=domain).declarations().encode()
               + b"\n--\nx")


def lttreport_repair(directory):
    for number, order in enumerate(["little", "big"]):
        trace = calls(order=order).write(directory / order)
        (trace / "metadata").rename(directory / f"metadata-{order}")
        stream = (trace / "cpu0").read_bytes()
        for data in stream, stream[:-5], stream[:-20] + bytes(99), stream[30:]:
            yield bytes([number]) + data


def lttreport_model(directory):
    """Random events, each with the fields that docs/events.md gives it."""
    header = (TOP / "tools/lttreport/input/event.h").read_text()
    types, fields = (re.findall(r"X\((\w+)\)", part)
                     for part in header.split("#define EVENT_")[1:3])
    known = {name: [field for field in re.findall(r"`(\w+)`", listed) if field in fields]
             for name, listed in re.findall(r"^\| `(\w+)` \|.*\| (.*) \|$",
                                            (TOP / "docs/events.md").read_text(), re.M)}
    common = ["sched_switch", "sched_wakeup", "sched_waking", "sched_process_fork",
              "kernel_arch_syscall_entry", "kernel_arch_syscall_exit", "fs_fd_install"]
    dice = random.Random(1)

    def value(field):
        if field == "ret":
            return dice.choice([0, 0, 3, 129])
        if dice.random() < (0.7 if field.endswith(("flags", "mode", "dirfd")) else 0.05):
            return dice.randrange(128, 144)
        return dice.randrange(5 if field.endswith(("tid", "pid", "fd", "ino")) else 13)

    for number in range(96):
        data = [number, dice.randrange(3), dice.randrange(128) * (number % 5 < 2) | 2, 0, 0]
        for name in dice.choices(types + 8 * common, k=120):
            chosen = known[name][-15:]
            data += [5 + types.index(name), dice.randrange(64), len(chosen)]
            for field in chosen:
                data += [fields.index(field), value(field)]
            if name in ("stack_sample", "stack_switch", "stack_call"):
                data += [dice.randrange(13) for _ in range(3 * 5)]
        yield bytes(data)
