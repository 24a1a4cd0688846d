# SPDX-License-Identifier: GPL-2.0
"""make install-module, always into a DESTDIR. tests/debian runs it for real."""

import pytest

from harness import TOP, run_host, target
from kernel_headers import fake_headers, stock_headers

pytestmark = pytest.mark.host_side

LIST = "usr/local/lib/ltt/installed-modules"


def files(root):
    return {str(path.relative_to(root)) for path in root.rglob("*") if not path.is_dir()}


@pytest.fixture
def root(scratch):
    return scratch / "my root"


@pytest.fixture
def make(root):
    return lambda *arguments: run_host("make", "-s", "-C", TOP, f"DESTDIR={root}", *arguments)


def test_the_module_is_built_for_kdir_and_removed(make, root):
    release, headers = stock_headers()
    index = root / f"lib/modules/{release}/modules.dep"
    index.parent.mkdir(parents=True)
    index.touch()

    make("install-module", f"KDIR={headers}").check()
    magic = run_host("modinfo", "-b", root, "-k", release, "-F", "vermagic", "ltt").check()
    assert magic.stdout.split()[0] == release

    make("uninstall").check()
    assert index.read_text() == ""
    assert not [name for name in files(root) if "ltt" in name]


def test_the_source_is_staged_for_dkms_and_removed(make, root):
    result = make("install-module", "DKMS=1").check()
    [source] = root.glob("usr/src/*")
    version = source.name.removeprefix("ltt-")
    assert f"dkms install ltt/{version}" in result.stderr
    assert f'PACKAGE_VERSION="{version}"' in (source / "dkms.conf").read_text()
    assert {"Kbuild", "kernel/include/uapi/linux/ltt.h"} < files(source)

    make("uninstall").check()
    assert files(root) == set()


def test_an_upgrade_replaces_the_earlier_source(make, root):
    make("install-module", "DKMS=1").check()
    [source] = root.glob("usr/src/*")
    source.rename(root / "usr/src/ltt-0.0")
    (root / LIST).write_text("usr/src/ltt-0.0\n")
    make("install-module", "DKMS=1").check()
    assert list(root.glob("usr/src/*")) == [source]


def test_the_source_from_a_package_is_left_alone(make, root):
    (root / "usr/src/ltt-0.0").mkdir(parents=True)
    (root / "usr/src/ltt-0.0/dkms.conf").touch()
    result = make("install-module", "DKMS=1")
    assert result.status and "apt remove ltt-dkms" in result.stderr
    make("install-tools").check()
    make("uninstall").check()
    assert files(root) == {"usr/src/ltt-0.0/dkms.conf"}


@pytest.mark.parametrize("options, cause", [
    (None, "holds neither a kernel's headers nor a built kernel"),
    ("TRACEPOINTS=y", "Linux 9.9 lacks CONFIG_RELAY"),
    ("RELAY=y TRACEPOINTS=y LTT=y", "Linux 9.9 is patched, and has the tracer already"),
])
def test_an_obstacle_stops_the_module_but_not_the_commands(make, root, scratch, options, cause):
    kdir = f"KDIR={fake_headers(scratch, options) if options else scratch}"
    alone = make("install-module", kdir)
    assert alone.status and cause in alone.stderr
    assert files(root) == set()

    assert cause in make("install", kdir, f"FLAVOUR={target.flavour}").check().stderr
    assert "usr/local/bin/lttctl" in files(root) and LIST not in files(root)


@pytest.mark.parametrize("argument, cause", [
    ("DKMS=maybe", "DKMS must be 0 or 1"),
    ("ARCH=arm64", "KDIR=DIR"),
])
def test_bad_arguments_are_refused(make, argument, cause):
    result = make("install-module", "DKMS=0", argument)
    assert result.status and cause in result.stderr


def test_a_private_prefix_does_not_touch_the_system(scratch):
    result = run_host("make", "-s", "-C", TOP, "install", f"PREFIX={scratch}",
                      f"FLAVOUR={target.flavour}").check()
    assert f"the module was left out: it belongs outside {scratch}" in result.stderr


def test_install_builds_no_kernel_without_debians_source(scratch):
    plan = run_host("make", "-n", "-C", TOP, "install", f"KERNEL_SOURCE={scratch}/none",
                    env={"LTT_NO_BUILD": ""}).check().stdout
    assert "optional_module" in plan
    assert "build-kernel" not in plan and "install-deps" not in plan
