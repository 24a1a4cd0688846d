# SPDX-License-Identifier: GPL-2.0
"""For tests that need more of a stock kernel than a guest boots with."""

import shutil
from pathlib import Path

from .host import TOP, run_host
from .target import target


def stock_cache(kernel=None):
    """The directory with all its modules, and a `make` that builds against its headers."""
    fetched = run_host(TOP / "scripts/fetch-stock", kernel or target.kernel, target.arch)
    return Path(fetched.check().stdout.strip())


def build_nmi_module(directory, kernel=None):
    """Returns the command that loads it. A patched test kernel comes with this module."""
    (directory / "linux").mkdir()
    shutil.copy(TOP / "tests/kernel/nmi_on_stock.h", directory / "linux/ltt.h")
    shutil.copy(TOP / "tests/kernel/ltt_nmi_test.c", directory)
    (directory / "Kbuild").write_text("obj-m := ltt_nmi_test.o\nccflags-y := -I$(src)\n")
    run_host(stock_cache(kernel) / "make", "-s", f"M={directory}", "modules").check()
    return (f"insmod {directory}/ltt_nmi_test.ko "
            "mark_probes=0x$(grep -w __traceiter_ltt_mark /proc/kallsyms | cut -d ' ' -f 1)")
