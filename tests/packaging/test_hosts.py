# SPDX-License-Identifier: GPL-2.0
"""Building on each release of Debian, and on a system that is not Debian."""

import re
from pathlib import Path

import pytest

from harness import TOP, run_host
from kernel_headers import fake_headers, stock_headers

pytestmark = pytest.mark.host_side


def script(path, text):
    path.unlink(missing_ok=True)
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)


@pytest.fixture
def programs(scratch):
    """This system's programs, less Debian's own and those that a build can do without."""
    directory = scratch / "bin"
    directory.mkdir()
    for path in Path("/usr/bin").iterdir():
        if not path.name.startswith(("apt", "dpkg", "git", "pahole", "perl", "python", "rsync")):
            (directory / path.name).symlink_to(path)
    return directory


@pytest.fixture
def make(programs):
    return lambda *arguments, **env: run_host(
        "make", "-s", "-C", TOP, *arguments,
        env={"PATH": str(programs), "LTT_NO_BUILD": ""} | env)


def test_plain_make_builds_a_test_kernel_on_debian():
    plan = run_host("make", "-n", "-C", TOP, env={"LTT_NO_BUILD": ""}).check().stdout
    assert "build-kernel" in plan and "build-module" not in plan


def test_elsewhere_it_builds_the_commands_and_the_module(make):
    release, headers = stock_headers()
    module = TOP / "build/module/ltt.ko"
    module.unlink(missing_ok=True)
    make(f"KDIR={headers}").check()
    assert run_host("modinfo", "-F", "vermagic", module).check().stdout.split()[0] == release


def test_the_running_kernels_missing_headers_are_named(make, programs):
    script(programs / "uname", "echo 9.9-other")
    result = make()
    assert result.status and "missing from /lib/modules/9.9-other/build" in result.stderr


@pytest.mark.parametrize("options, fails, message", [
    ("TRACEPOINTS=y", True, "Linux 9.9 lacks CONFIG_RELAY"),
    ("RELAY=y TRACEPOINTS=y LTT=m", False, "so it needs no module"),
])
def test_a_kernel_that_takes_no_module_is_explained(make, scratch, options, fails, message):
    result = make(f"KDIR={fake_headers(scratch, options)}")
    assert bool(result.status) == fails and message in result.stderr


def missing(result):
    assert result.status
    return re.findall(r"^  the \w+ (\S+)", result.stderr, re.M)


def test_all_missing_libraries_are_named_at_once(make, scratch):
    search = run_host("pkg-config", "--variable=pc_path", "pkg-config").check().stdout
    for directory in search.strip().split(":"):
        for path in Path(directory).glob("*.pc"):
            if path.stem not in ("babeltrace2", "sqlite3"):
                (scratch / path.name).write_bytes(path.read_bytes())
    result = make(PKG_CONFIG_LIBDIR=str(scratch))
    assert missing(result) == ["babeltrace2", "sqlite3"]
    assert "libsqlite3-dev" in result.stderr


def test_every_library_of_the_commands_is_checked(make, scratch):
    linked = {name for path in TOP.glob("tools/*/Makefile")
              for names in re.findall(r"^PACKAGES := (.*)", path.read_text(), re.M)
              for name in names.split()}
    assert set(missing(make(PKG_CONFIG_LIBDIR=str(scratch)))) == linked


def test_a_missing_header_is_named(make, scratch):
    (scratch / "libiberty").mkdir()
    (scratch / "libiberty/demangle.h").write_text("#error as if it were missing\n")
    assert missing(make(f"CPPFLAGS=-I'{scratch}'")) == ["libiberty"]


def test_missing_programs_are_named(make, programs):
    for name in "cc", "pkg-config":
        (programs / name).unlink()
    assert missing(make()) == ["cc", "pkg-config"]


def test_make_deps_says_what_to_install_by_hand(make):
    result = make("deps")
    assert result.status and re.search("not a Debian system.* flex ", result.stderr)


def test_this_release_has_every_package_that_make_asks_for(programs):
    """On a system where nothing is installed, apt is asked for all of them."""
    if not run_host("apt-get", "indextargets").check().stdout:
        pytest.skip("apt has no lists of packages; run apt-get update")
    for name, text in {"dpkg-query": "", "sudo": 'exec "$@"', "apt-get": "exit 1"}.items():
        script(programs / name, text)
    result = run_host(TOP / "scripts/install-deps", env={"PATH": str(programs)})
    asked = set(re.search(r"installing (.*)", result.stderr)[1].split())
    assert not [name for name in asked if name.startswith(("linux-source", "linux-config"))]
    known = run_host("apt-cache", "show", "--no-all-versions", *asked).stdout
    assert asked - set(re.findall(r"^Package: (.*)", known, re.M)) == set()
