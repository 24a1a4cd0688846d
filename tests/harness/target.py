# SPDX-License-Identifier: GPL-2.0
"""The machine under test, as --arch, --kernel and --flavour choose it."""

import functools
import re
from collections import namedtuple

import pytest

from .host import FLAVOURS, TOP

NATIVE = "x86_64"
DEFAULT_KERNEL = "6.12"

# `compat` is the 32-bit architecture whose programs a 64-bit kernel runs too.
Abi = namedtuple("Abi", "word_size byte_order compat")
ABIS = {
    "x86_64": Abi(8, "little", "i386"),
    "arm64": Abi(8, "little", "arm"),
    "arm": Abi(4, "little", None),
    "riscv64": Abi(8, "little", None),
    "s390x": Abi(8, "big", None),
    "ppc64le": Abi(8, "little", None),
}


def settings(path):
    return dict(re.findall(r"^(\w+)=(.*)", path.read_text(), re.MULTILINE))


class Target:
    """There is one, `target`. It is chosen before any test is imported."""

    def choose(self, arch, kernel, flavour):
        [path] = TOP.glob(f"arch/*/{arch}.target")
        described = settings(path)
        kernels = described["KERNELS"].split(",")
        if kernel not in kernels:
            raise pytest.UsageError(
                f"--kernel: {arch} has {' and '.join(kernels)}, not {kernel}")

        self.arch, self.kernel, self.flavour = arch, kernel, flavour
        self.version = tuple(map(int, kernel.split(".")))
        self.word_size, self.byte_order, self.compat = ABIS[arch]
        self.cross_compile = described["CROSS_COMPILE"]
        self.sees_host = arch == NATIVE
        self.is_default = (arch, kernel) == (NATIVE, DEFAULT_KERNEL)
        self.build = TOP / "build" / ("" if arch == NATIVE else arch)
        self.programs = self.build / "tests"
        self.kernel_directory = TOP / f"build/kernel/{kernel}-{arch}-{flavour}"
        self.lttvm_options = ["--arch", arch, "--kernel", kernel,
                              *FLAVOURS[flavour]]

    @functools.cached_property
    def config(self):
        """The kernel's options that are set, without "CONFIG_"."""
        return {name.removeprefix("CONFIG_"): value for name, value
                in settings(self.kernel_directory / "config").items()}

    @property
    def page_size(self):
        # 6.1 has no such option, and only 4 KiB pages among our targets.
        return 1 << int(self.config.get("PAGE_SHIFT", 12))

    def needs(self, condition, lack):
        """A mark that skips a test unless the condition holds.

        `lack` completes a sentence that starts with the target's name.
        """
        return pytest.mark.skipif(not condition,
                                  reason=f"{self.arch} {self.kernel} {lack}")

    def needs_compat(self):
        return self.needs(self.compat, "is built with one syscall ABI")

    def needs_host(self, what):
        return self.needs(self.sees_host, f"cannot run the host's {what}")


target = Target()
