# SPDX-License-Identifier: GPL-2.0
"""All that lttvm knows about an architecture. A port adds an entry."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Machine:
    arch: str                           # as uname -m prints it
    kernels: tuple[str, ...]            # the versions that boot on it
    qemu: str
    qemu_args: tuple[str, ...]
    virtio_bus: str                     # suffix of QEMU's virtio devices
    busybox: str                        # statically linked
    kernel_args: tuple[str, ...]
    emulated_kernel_args: tuple[str, ...]


MACHINES = {machine.arch: machine for machine in [
    Machine(
        arch="x86_64",
        kernels=("6.12",),
        qemu="qemu-system-x86_64",
        # On "pc", the ACPI code that routes interrupts takes a second.
        qemu_args=("-machine", "q35,sata=off,smbus=off", "-cpu", "max"),
        virtio_bus="pci",
        busybox="/bin/busybox",
        kernel_args=("console=ttyS0",),
        # A busy host makes the timers fail the kernel's checks, and it
        # would fall back on a clock that costs a port access to read.
        emulated_kernel_args=("tsc=reliable", "no_timer_check"),
    ),
]}
