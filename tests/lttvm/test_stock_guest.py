# SPDX-License-Identifier: GPL-2.0
"""Debian's own kernels: fetching one, building the module for it, and booting it."""

import shutil
import sys

import pytest

from harness import TOP, run_host, target

stock_only = target.needs(target.stock, "is not a stock kernel")

MODULE = """#include <linux/module.h>
MODULE_LICENSE("GPL");
MODULE_DESCRIPTION("{}");
"""


@pytest.mark.parametrize("arguments, cause", [
    ("5.10", "no stock kernel '5.10' for x86_64; there are: 6.12 6.1 7.3"),
    ("6.12,6.1", "no stock kernel '6.12,6.1'"),
    ("7.3 arm64", "no stock kernel '7.3' for arm64; there are: 6.12"),
    ("6.12 s390x", "no stock kernel for 's390x'; there are some for: arm64 x86_64"),
    ("6.12 mips", "no stock kernel for 'mips'"),
    ("6.12 x86_64 more", "usage: build-stock"),
])
def test_a_kernel_that_is_not_offered_is_not_fetched(tmp_path, arguments, cause):
    result = run_host(TOP / "scripts/build-stock", *arguments.split(), env={"LTT_CACHE": tmp_path})
    assert result.status == 1 and cause in result.stderr
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("arguments, cause", [
    ("STOCK=1 KERNEL=5.10", "no stock kernel '5.10' for x86_64; there are: 6.12 6.1 7.3"),
    ("STOCK=1 ARCH=s390x", "for s390x; there are: none"),
    ("STOCK=1 DEBUG=1", "choose STOCK=1 or DEBUG=1"),
    ("KERNEL=5.10", "no kernel '5.10' for x86_64"),
])
def test_make_refuses_a_kernel_that_is_not_offered(arguments, cause):
    result = run_host("make", "-n", "kernel", *arguments.split(), cwd=TOP)
    assert result.status == 2 and cause in result.stderr


def test_the_stock_demo_needs_no_kernel_source():
    plan = run_host("make", "-n", "demo", "STOCK=1", cwd=TOP, env={"LTT_NO_BUILD": ""}).check()
    assert "scripts/install-deps stock run x86_64 stock-6.12\n" in plan.stdout
    assert "scripts/build-stock 6.12 x86_64" in plan.stdout and "build-kernel" not in plan.stdout


def test_only_what_the_manual_lists_may_be_skipped(tmp_path):
    shutil.copy(TOP / "tests/conftest.py", tmp_path)
    (tmp_path / "test_marks.py").write_text("""from harness import target
@target.needs_patches("kernel_trap_entry")
def test_listed(flavour): pass
@target.needs_patches("fs_open")
def test_unlisted(flavour): pass
""")

    def outcome(*options):
        return run_host(sys.executable, "-m", "pytest", *options, cwd=tmp_path,
                        env={"PYTHONPATH": TOP / "tests"}).stdout

    patched, stock = outcome(), outcome("--stock", "--arch=arm64")
    assert patched.endswith("\n1 passed, 1 failed\n")
    assert stock.endswith("\n0 passed, 1 failed, 1 skipped\n")
    assert "`fs_open` is not in the table" in stock


class Checkout:
    """The scripts, with a module of a few lines in place of the tracer."""

    def __init__(self, top):
        self.top = top
        for name in ("scripts", "config", "arch", "tools/lttvm/int3"):
            shutil.copytree(TOP / name, top / name)
        for name in ("kernel", "probes", "fs", "instrumentation"):
            (top / name).mkdir()
        (top / "Kbuild").write_text("obj-m := ltt.o\nltt-y := kernel/main.o\n")
        self.source = top / "kernel/main.c"
        self.module = top / target.kernel_directory.relative_to(TOP) / "ltt.ko"

    def build(self):
        return run_host(self.top / "scripts/build-stock", target.kernel, target.arch)

    def modinfo(self, field):
        return run_host("modinfo", "-F", field, self.module).check().stdout.strip()


@stock_only
def test_the_module_follows_its_sources(flavour, tmp_path):
    checkout = Checkout(tmp_path / "a clone")
    header = checkout.source.with_name("words.h")
    header.write_text(MODULE.format("first"))
    checkout.source.write_text('#include "words.h"\n')
    checkout.build().check()
    assert checkout.modinfo("description") == "first"

    header.touch()
    assert checkout.build().check().stderr == ""

    header.write_text(MODULE.format("second") + "#warning mind the gap\n")
    assert "mind the gap" in checkout.build().check().stderr
    assert checkout.modinfo("description") == "second"

    header.unlink()
    for _ in range(2):
        failed = checkout.build()
        assert failed.status == 1 and "words.h: No such file" in failed.stderr


@stock_only
def test_the_guest_runs_debians_kernel_with_our_module(guest):
    version, taint = guest.check("cat /proc/version /sys/module/ltt/taint").stdout.splitlines()
    assert "(debian-kernel@lists.debian.org)" in version
    assert "O" in taint and "F" not in taint
    assert "LTT_TRACEPOINTS" not in target.config
    guest.check("test -c /dev/ltt; test -c /dev/loop-control")


@target.needs(target.flavour in ("default", "stock"), "has no ltt.ko")
def test_a_guest_can_boot_without_the_module(lttvm):
    lttvm("--append", "modprobe.blacklist=other,ltt", "--", "sh", "-ec",
          "test ! -e /sys/module/ltt; modprobe ltt; test -c /dev/ltt").check()


@stock_only
def test_the_guest_survives_switching_tracepoints(guest):
    """Without lttvm_int3.ko, emulated x86 CPUs can die of this."""
    assert guest.check("""
        (while :; do echo >/dev/null; done) &
        for _ in 1 2 3 4 5; do
            for group in sched raw_syscalls; do
                echo 1 >/sys/kernel/tracing/events/$group/enable
                echo 0 >/sys/kernel/tracing/events/$group/enable
            done
        done
        : >/sys/kernel/tracing/trace
        nproc""").stdout == "2\n"
