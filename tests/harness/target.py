# SPDX-License-Identifier: GPL-2.0
"""The machine under test, as --arch, --kernel and --flavour choose it."""

import functools
import re
from collections import namedtuple

import pytest

from .host import FLAVOURS, TOP

NATIVE = "x86_64"
DEFAULT_KERNEL = "6.12"
STOCK_PAGE = TOP / "docs/stock-kernels.md"

# The tests use these, which Debian's kernels have but leave switched off.
DEBIAN_KERNEL_ARGS = {"x86_64": ["syscall.x32=y", "vsyscall=xonly"]}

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


def added_by_patches():
    """The names in backquotes in the manual's table "What the patches add"."""
    section = re.search(r"^#+ What the patches add\n(.*?)(?=^#|\Z)", STOCK_PAGE.read_text(),
                        re.MULTILINE | re.DOTALL)
    rows = [line for line in section[1].splitlines() if line.startswith("|")] if section else []
    return {name for row in rows for name in re.findall("`([^`]+)`", row)}


class Target:
    """There is one, `target`. It is chosen before any test is imported."""

    def choose(self, arch, kernel, flavour, kernel_args=(), lttng=False):
        [path] = TOP.glob(f"arch/*/{arch}.target")
        described = settings(path)
        self.stock = flavour == "stock"
        kernels = described.get("STOCK_KERNELS" if self.stock else "KERNELS", "none").split(",")
        if kernel not in kernels:
            raise pytest.UsageError(
                f"--kernel: {arch} has {' and '.join(kernels)}, not {kernel}")

        self.arch, self.kernel, self.flavour = arch, kernel, flavour
        self.version = tuple(map(int, kernel.split(".")))
        self.word_size, self.byte_order, self.compat = ABIS[arch]
        self.cross_compile = described["CROSS_COMPILE"]
        self.sees_host = arch == NATIVE
        self.has_lttng = lttng or ((arch, kernel) == (NATIVE, "6.1")
                                   and flavour in ("default", "debug"))
        self.is_default = (arch, kernel) == (NATIVE, DEFAULT_KERNEL) and not self.stock
        self.build = TOP / "build" / ("" if arch == NATIVE else arch)
        self.programs = self.build / "tests"
        self.kernel_directory = TOP / f"build/kernel/{kernel}-{arch}-{flavour}"
        self.debian_config = flavour in ("stock", "debian")
        self.kernel_args = [*(DEBIAN_KERNEL_ARGS.get(arch, []) if self.debian_config else []),
                            *kernel_args]
        self.lttvm_options = ["--arch", arch, "--kernel", kernel, *FLAVOURS[flavour],
                              *(f"--append={word}" for word in self.kernel_args)]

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

    def has(self, name):
        """Whether the kernel has this event or feature, which the patches add.

        The manual must list it, so that no test is left out for a gap that
        users are not told about.
        """
        if name not in added_by_patches():
            raise LookupError(f"`{name}` is not in the table \"What the patches add\" of "
                              f"{STOCK_PAGE.relative_to(TOP)}")
        return not self.stock

    def needs_patches(self, name):
        """A mark that skips a test on a stock kernel, for the lack of `name`."""
        return pytest.mark.needs_patches(name)

    def needs_compat(self):
        return self.needs(self.compat, "is built with one syscall ABI")

    def needs_nmi_module(self):
        return self.needs(self.arch == NATIVE and self.flavour != "debian",
                          "has no module that raises NMIs")

    def needs_lttng(self):
        return self.needs(self.has_lttng, "is tested without lttng-modules; "
                          "try 'make test LTTNG=1' on x86_64")

    def needs_host(self, what):
        return self.needs(self.sees_host, f"cannot run the host's {what}")


target = Target()
