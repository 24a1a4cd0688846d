# SPDX-License-Identifier: GPL-2.0
"""What the Debian packages hold. tests/debian installs them in a guest."""

import re

import pytest

from harness import TOP, run_host, target

pytestmark = pytest.mark.host_side

GUEST = f"ltt-guest-6.12-x86-64-{target.flavour}"


class Package:
    def __init__(self, name, directory):
        [self.path] = TOP.glob(f"build/deb/{name}_*.deb")
        self.root = directory / name
        run_host("dpkg-deb", "--raw-extract", self.path, self.root).check()
        self.files = files(self.root, "usr")

    def field(self, name):
        return run_host("dpkg-deb", "-f", self.path, name).check().stdout.strip()

    def script(self, name):
        return (self.root / "DEBIAN" / name).read_text()


def files(root, below):
    return {str(path.relative_to(root)) for path in (root / below).rglob("*")
            if not path.is_dir()}


def make(*arguments):
    return run_host("make", "-s", "-C", TOP, f"FLAVOUR={target.flavour}", *arguments).check()


@pytest.fixture(scope="module")
def packages(module_scratch):
    make("deb-tools", "deb-dkms", "deb-vm")
    return {name: Package(name, module_scratch) for name in ("ltt", "ltt-dkms", "ltt-vm", GUEST)}


def test_the_packages_hold_what_make_installs(packages, scratch):
    make("install", f"DESTDIR={scratch}", "PREFIX=/usr", "DKMS=1")
    installed = {re.sub(r"\.1$", ".1.gz", name) for name in files(scratch, "usr")}
    added = {f"usr/share/doc/{name}/{file}" for name in packages
             for file in ("copyright", "changelog.gz")}
    packed = [name for package in packages.values() for name in package.files]
    assert sorted(packed) == sorted(installed - {"usr/lib/ltt/installed-modules"} | added)


def test_the_packaged_commands_run(packages):
    for package, name in ("ltt", "lttctl"), ("ltt", "lttreport"), ("ltt-vm", "lttvm"):
        shown = run_host(packages[package].root / "usr/bin" / name, "--help").check()
        assert name in shown.stdout


def test_a_guests_files_are_packed_unchanged(packages):
    built = target.kernel_directory
    packed = packages[GUEST].root / "usr/lib/ltt/kernel" / built.name
    for path in built / "image", *built.glob("*.ko"):
        assert (packed / path.name).read_bytes() == path.read_bytes()


def test_ltt_dkms_needs_dkms_and_headers(packages):
    needed = {choices.split()[0] for choices in packages["ltt-dkms"].field("Depends").split(",")}
    assert needed == {"dkms", "linux-headers-amd64"}


def test_no_other_package_brings_dkms_or_a_kernel(packages):
    for name in packages.keys() - {"ltt-dkms"}:
        pulled = packages[name].field("Depends") + packages[name].field("Recommends")
        assert not re.search("dkms|linux-", pulled)


def test_dkms_is_told_the_packages_version(packages):
    package = packages["ltt-dkms"]
    version = package.field("Version")
    settings = (package.root / f"usr/src/ltt-{version}/dkms.conf").read_text()
    assert f'PACKAGE_VERSION="{version}"' in settings
    for script in "postinst", "prerm":
        assert f"DKMS_VERSION={version}\n" in package.script(script)


def test_the_flight_recorder_is_restarted_but_never_enabled(packages):
    postinst = packages["ltt"].script("postinst")
    assert "restart ltt-flight" in postinst
    assert not re.search(r"^[^#]*\benable\b", postinst, re.M)


@pytest.mark.parametrize("goal", ["deb-tools", "deb-dkms"])
def test_a_goal_needs_no_kernel_source(goal, scratch):
    """On a system where nothing is installed, apt is asked for all that it needs."""
    for name, text in {"dpkg-query": "", "sudo": 'exec "$@"', "apt-get": "exit 1"}.items():
        (scratch / name).write_text(f"#!/bin/sh\n{text}\n")
        (scratch / name).chmod(0o755)
    result = run_host("make", "-s", "-C", TOP, goal, env={"PATH": f"{scratch}:/usr/bin:/bin"})
    asked = re.search(r"installing (.*)", result.stderr)[1].split()
    assert "debhelper" in asked
    assert not [name for name in asked if name.startswith(("linux-", "dkms", "qemu"))]
    assert "build-kernel" not in run_host("make", "-n", "-C", TOP, goal,
                                          env={"LTT_NO_BUILD": ""}).check().stdout
