# SPDX-License-Identifier: GPL-2.0
"""A test kernel, as scripts/build-kernel or build-stock leaves it."""

import re
import subprocess
import tempfile
from pathlib import Path

from . import host
from .errors import Failure
from .options import Options


class Kernel:
    def __init__(self, options: Options) -> None:
        """Find the kernel, after bringing it up to date."""
        if host.may_build():
            script, *arguments = build_command(options)
            host.run_step([str(host.TOP / script), *arguments],
                          "could not build ltt.ko for the stock kernel"
                          if options.stock else
                          f"could not build the {options.flavour} kernel")
        self.directory = host.BUILD / "kernel" / "-".join(
            [options.version, options.machine.arch, options.flavour])
        self.image = self.directory / "image"
        if not self.image.exists():
            raise Failure(missing(options, self.image))
        self.config = dict(re.findall(
            r"^CONFIG_(\w+)=(.*)", (self.directory / "config").read_text(),
            re.MULTILINE))

        limit = int(self.config.get("NR_CPUS", 1))
        if options.cpus > limit:
            raise Failure(f"--cpus: the kernel supports at most {limit}")
        self.lttng = self.find_lttng(options) if options.lttng else None

    def find_lttng(self, options: Options) -> Path:
        """The directory that lttng/build-guest fills."""
        if host.INSTALLED:
            raise Failure("--lttng works only in a checkout of ltt, where it "
                          "builds LTTng's modules")
        if host.may_build():
            host.run_step([str(host.TOP / "lttng/build-guest"),
                           options.flavour, options.version],
                          "could not build LTTng's modules")
        directory = self.directory / "lttng"
        if not (directory / "inputs").exists():
            raise Failure(f"{directory} is missing; 'make lttng KERNEL="
                          f"{options.version} FLAVOUR={options.flavour}' builds it")
        return directory

    def boot_modules(self) -> list[str]:
        """The drivers that the guest must load, each after those it needs."""
        order = self.directory / "load-order"
        return order.read_text().split() if order.exists() else []

    def module_tree(self) -> dict[str, bytes]:
        """The files of lib/modules, with the indexes that modprobe reads."""
        modules = {path.name: path.read_bytes()
                   for directory in (self.directory, self.lttng) if directory
                   for path in directory.glob("*.ko")}
        magic = re.search(rb"vermagic=(\S+)", b"".join(modules.values()))
        if not magic:
            return {}
        release = magic[1].decode()
        built_in = b"ltt.ko\n" if self.config.get("LTT") == "y" else b""
        lists = {"modules.order": b"", "modules.builtin": built_in,
                 "modules.builtin.modinfo": b""}

        with tempfile.TemporaryDirectory(prefix="lttvm-") as base:
            tree = Path(base, "lib/modules", release)
            tree.mkdir(parents=True)
            for name, data in (modules | lists).items():
                (tree / name).write_bytes(data)
            depmod = subprocess.run(
                [host.program("depmod", "kmod"), "-b", base, release],
                capture_output=True, text=True, check=False)
            if depmod.returncode:
                raise Failure(f"depmod failed: {depmod.stderr.strip()}")
            return {str(path.relative_to(base)): path.read_bytes()
                    for path in tree.iterdir()}


def build_command(options: Options) -> list[str]:
    script = (["scripts/build-stock"] if options.stock
              else ["scripts/build-kernel", options.flavour])
    return [*script, options.version, options.machine.arch]


def missing(options: Options, image: Path) -> str:
    if not host.INSTALLED:
        return (f"{image} is missing; '{' '.join(build_command(options))}' "
                "builds it")
    present = sorted(path.parent.name
                     for path in host.BUILD.glob("kernel/*/image"))
    flavour = "STOCK=1" if options.stock else f"FLAVOUR={options.flavour}"
    return (f"the kernel {image.parent.name} is not installed (there are: "
            f"{', '.join(present) or 'none'}); in ltt's source, 'make "
            f"install-vm ARCH={options.machine.arch} KERNEL={options.version} "
            f"{flavour}' adds it")
