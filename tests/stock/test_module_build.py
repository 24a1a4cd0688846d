# SPDX-License-Identifier: GPL-2.0
"""ltt.ko built outside a kernel tree: for a patched kernel, and with faulty hooks."""

import shutil

import pytest

from harness import TOP, run_host, target
from harness.recording import environment
from harness.truth import record

SHELL = '. "$0/scripts/kernel-tree.sh"; . "$0/scripts/module.sh"; '


def shell(script, *arguments):
    return run_host("bash", "-ec", SHELL + script, TOP, *arguments, timeout=1800)


def edit(path, old, new):
    text = path.read_text()
    assert text.count(old) == 1, "the mutation no longer fits the source"
    path.write_text(text.replace(old, new))


@pytest.fixture
def sources(tmp_path):
    shell('module_sync "$1"', tmp_path).check()
    return tmp_path


@pytest.fixture
def load(guest, scratch):
    def replace_module(built):
        shutil.copy(built / "ltt.ko", scratch)
        guest.check("rmmod ltt; insmod ./ltt.ko")

    yield replace_module
    guest.reset()
    guest.check("rmmod ltt; modprobe ltt")


def stock_make(sources, *arguments):
    return shell('"$("$0/scripts/fetch-stock" "$1" "$2")/make" -s -j2 M="$3" "${@:4}"',
                 target.kernel, target.arch, sources, *arguments)


@target.needs(target.flavour == "default", "has no patched kernel with ltt as a module")
def test_built_for_a_patched_kernel_it_uses_the_patches(guest, sources, load):
    # The cache may hold another checkout's build, so bring it up to date first.
    shell("""tree_select "$1"; target_select "$2"; obj=$cache/obj-$arch-default
             tree_lock; tree_unpack; tree_sync; tree_configure "$cache/src" "$obj" default
             kmake "$cache/src" "$obj" -s modules_prepare
             kmake "$cache/src" "$obj" -s M="$3" modules""",
          target.kernel, target.arch, sources).check()
    load(sources)
    assert "O" in guest.check("cat /sys/module/ltt/taint").stdout
    run = record(guest, "path_ops")
    env = environment(run.directory / "trace")
    assert (env["source"], env["events_need_patches"], env["events_without_hook"]) == (
        "patched", "", "")
    assert run.trace.named("kernel_trap_entry")
    run.check("open")


@target.needs(target.stock, "has call sites in place of hooks")
def test_a_hook_that_would_be_wrong_or_silent_is_refused(guest, sources, load):
    hooks = sources / "probes/stock"
    edit(hooks / "descriptor.c", '{ "do_pipe2" }, "*,int"', '{ "do_pipe2" }, "int,*"')
    # It exists, but socketpair() never calls it.
    edit(hooks / "net.c", '{ "__sys_socketpair" }, "int,int,int"',
         '{ "__sys_shutdown" }, "int,int"')
    stock_make(sources, "modules").check()
    load(sources)
    log = guest.check("dmesg").stdout
    assert "ltt: do_pipe2 has unexpected parameters" in log
    assert "ltt: __sys_shutdown is not called where it should be" in log
    run = record(guest, "socket_ops")
    assert environment(run.directory / "trace")["events_without_hook"] == "fs_pipe net_socketpair"
    run.check("ipv4")


@target.needs(target.stock, "has no headers package")
@pytest.mark.parametrize("option, remedy", [
    ("CONFIG_RELAY=", "use a kernel with CONFIG_RELAY=y"),
    ("CONFIG_TRACEPOINTS=", "use a kernel with CONFIG_FTRACE=y"),
    ("CONFIG_LTT=y", "it needs no module")])
def test_a_kernel_that_will_not_do_is_named(flavour, sources, option, remedy):
    done = stock_make(sources, option, "modules")
    assert done.status and remedy in done.stderr
