# SPDX-License-Identifier: GPL-2.0
"""How QEMU runs each target of arch/*/ARCH.target. A port adds an entry."""

import os
import re
from dataclasses import dataclass

from . import host
from .elf import Abi


@dataclass(frozen=True)
class Machine:
    arch: str
    abis: tuple[Abi, ...]               # of the programs that it runs
    qemu: str
    qemu_args: tuple[str, ...]
    virtio_bus: str                     # suffix of QEMU's virtio devices
    kernel_args: tuple[str, ...]
    emulated_kernel_args: tuple[str, ...] = ()
    memory_unit_mib: int = 1

    def setting(self, name: str) -> str:
        [path] = host.TARGETS.glob(f"*/{self.arch}.target")
        return "".join(re.findall(rf"^{name}=(.*)", path.read_text(), re.M))

    @property
    def aliases(self) -> list[str]:
        return self.setting("ALIASES").split(",")

    @property
    def kernels(self) -> list[str]:
        return self.setting("KERNELS").split(",")

    @property
    def stock_kernels(self) -> list[str]:
        return re.findall("[^,]+", self.setting("STOCK_KERNELS"))

    @property
    def qemu_package(self) -> str:
        return self.setting("QEMU_PACKAGE")

    @property
    def foreign(self) -> bool:
        """Whether the host's programs are of no use to it."""
        return os.uname().machine not in (self.arch, *self.aliases)


ARM = Abi(machine=40, bits=32)

MACHINES = {machine.arch: machine for machine in [
    Machine(
        arch="x86_64",
        abis=(Abi(machine=62), Abi(machine=62, bits=32),
              Abi(machine=3, bits=32)),
        qemu="qemu-system-x86_64",
        # On "pc", the ACPI code that routes interrupts takes a second.
        qemu_args=("-machine", "q35,sata=off,smbus=off", "-cpu", "max"),
        virtio_bus="pci",
        kernel_args=("console=ttyS0",),
        # A busy host makes the timers fail the kernel's checks, and it
        # would fall back on a clock that costs a port access to read.
        emulated_kernel_args=("tsc=reliable", "no_timer_check"),
    ),
    Machine(
        arch="arm64",
        abis=(Abi(machine=183), ARM),
        qemu="qemu-system-aarch64",
        # It runs 32-bit tasks, and has no pointer authentication, which is
        # slow to emulate.
        qemu_args=("-machine", "virt", "-cpu", "cortex-a57"),
        virtio_bus="device",
        kernel_args=("console=ttyAMA0",),
    ),
    Machine(
        arch="arm",
        abis=(ARM,),
        qemu="qemu-system-arm",
        qemu_args=("-machine", "virt,highmem=off", "-cpu", "cortex-a15"),
        virtio_bus="device",
        kernel_args=("console=ttyAMA0",),
    ),
    Machine(
        arch="riscv64",
        abis=(Abi(machine=243),),
        qemu="qemu-system-riscv64",
        qemu_args=("-machine", "virt"),
        virtio_bus="device",
        kernel_args=("console=ttyS0",),
    ),
    Machine(
        arch="s390x",
        abis=(Abi(machine=22, order="big"),
              Abi(machine=22, bits=32, order="big")),
        qemu="qemu-system-s390x",
        # With QEMU 7.2's vector unit, the kernel's IP checksums are wrong.
        qemu_args=("-machine", "s390-ccw-virtio",
                   "-cpu", "max,vx=off,vxeh=off,vxeh2=off"),
        virtio_bus="ccw",
        kernel_args=("console=ttysclp0",),
    ),
    Machine(
        arch="ppc64le",
        abis=(Abi(machine=21),),
        qemu="qemu-system-ppc64",
        # VOF stands in for the firmware, which is slow to start. QEMU warns
        # about each defence against speculation that it cannot emulate.
        qemu_args=("-machine", "pseries,x-vof=on,cap-cfpc=broken,"
                   "cap-sbbc=broken,cap-ibs=broken,cap-ccf-assist=off",
                   "-cpu", "power9"),
        virtio_bus="pci",
        kernel_args=("console=hvc0",),
        memory_unit_mib=256,
    ),
]}


def find(name: str) -> Machine | None:
    return next((machine for machine in MACHINES.values()
                 if name in (machine.arch, *machine.aliases)), None)
