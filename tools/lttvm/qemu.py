# SPDX-License-Identifier: GPL-2.0
"""The QEMU process. It is given descriptors only, so it leaves no files."""

import json
import os
import socket
import subprocess
from pathlib import Path

from . import host
from .errors import Failure
from .machines import Machine
from .options import Options

# Virtio serial ports 1 to 4; guest/run relies on the order.
PORTS = ("stdin", "stdout", "stderr", "verdict")

KERNEL_ARGS = (
    "loglevel=5",               # warnings and worse: the console is slow
    "printk.devkmsg=on",        # no rate limit may drop the end mark
    "oops=panic",
    "panic_on_warn=1",
    "sysctl.kernel.panic_on_rcu_stall=1",
    "panic=0",                  # stay put, so that memory can be dumped
)

# See int3/lttvm_int3.c. The kernel patches code while it boots too, so it boots
# on one CPU, and guest/init starts the others when it has loaded that module.
INT3_ARGS = ("lttvm.int3", "maxcpus=1", "noreplace-smp")


def base_command(options: Options, image: Path, kvm: bool) -> list[str]:
    """The machine and its kernel, without devices."""
    machine = options.machine
    program = host.program(machine.qemu, machine.qemu_package)
    if kvm:
        accel = ["-accel", "kvm"]
    elif options.icount:
        accel = ["-accel", "tcg", "-icount", "shift=0,sleep=off"]
    else:
        accel = ["-accel", "tcg,thread=multi"]
    # Some machines tell QEMU of a panic, and it would exit with the memory.
    return [program, *machine.qemu_args, "-action", "panic=none",
            *accel, "-nodefaults", "-no-user-config", "-display", "none",
            "-no-reboot", "-kernel", str(image)]


def kernel_args(options: Options, kvm: bool) -> str:
    machine = options.machine
    stale_int3 = (options.stock and machine.arch == "x86_64"
                  and options.cpus > 1 and not (kvm or options.icount))
    return " ".join([*machine.kernel_args,
                     *(INT3_ARGS if stale_int3 else ()),
                     *(() if kvm else machine.emulated_kernel_args),
                     *KERNEL_ARGS, *options.append])


def devices(machine: Machine, cwd: Path) -> list[str]:
    bus = machine.virtio_bus
    shares = [] if machine.foreign else [("root", "/", "on")]
    args = ["-serial", "chardev:console",
            "-mon", "monitor,mode=control",
            "-device", f"virtio-serial-{bus},max_ports={len(PORTS) + 1}"]
    for number, name in enumerate(PORTS, 1):
        args += ["-device", f"virtserialport,chardev={name},nr={number}"]
    for tag, path, mode in (*shares, ("cwd", str(cwd), "off")):
        args += ["-fsdev", f"local,id={tag},path={path.replace(',', ',,')},"
                 f"readonly={mode},security_model=none,multidevs=remap",
                 "-device", f"virtio-9p-{bus},fsdev={tag},mount_tag={tag}"]
    return args


class Qemu:
    """A running machine, with a socket for each of its character devices."""

    def __init__(self, options: Options, image: Path, initramfs: bytes,
                 cwd: Path, kvm: bool) -> None:
        initrd = open(os.memfd_create("initramfs"), "wb")
        initrd.write(initramfs)
        initrd.flush()
        self.log = open(os.memfd_create("qemu-log"), "w+", errors="replace")

        command = base_command(options, image, kvm) + [
            "-smp", str(options.cpus), "-m", f"{options.memory_mib}M",
            "-initrd", f"/proc/self/fd/{initrd.fileno()}",
            "-append", kernel_args(options, kvm)]
        self.sockets: dict[str, socket.socket] = {}
        theirs = []
        for name in ("console", "monitor", *PORTS):
            self.sockets[name], far = socket.socketpair()
            theirs.append(far)
            command += ["-chardev", f"socket,id={name},fd={far.fileno()}"]
        command += devices(options.machine, cwd)

        # In its own session, since Ctrl-C is for lttvm to act on.
        self.process = subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=self.log,
            stderr=self.log, start_new_session=True,
            pass_fds=[initrd.fileno(), *(far.fileno() for far in theirs)],
            preexec_fn=host.die_with_parent)
        initrd.close()
        for far in theirs:
            far.close()

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    def messages(self) -> str:
        """What QEMU itself printed."""
        self.log.seek(0)
        return self.log.read()

    def dump_memory(self, path: Path) -> None:
        requests = [
            {"execute": "qmp_capabilities"},
            {"execute": "dump-guest-memory", "arguments": {
                "paging": False, "protocol": f"file:{path.absolute()}"}},
        ]
        with self.sockets["monitor"].makefile("rw") as monitor:
            for request in requests:
                print(json.dumps(request), file=monitor, flush=True)
                # The greeting and events arrive among the replies.
                for reply in map(json.loads, monitor):
                    if "return" in reply:
                        break
                    if "error" in reply:
                        raise Failure(reply["error"]["desc"])
                else:
                    raise Failure("QEMU exited")
