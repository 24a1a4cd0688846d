# SPDX-License-Identifier: GPL-2.0
"""The packages on Debian's own systems and kernels: "make test-debian".

A system goes through the fixtures below in their order. Each returns what it
saw, so a wrong answer fails only the test that looks at it.
"""

import json
import re
import shutil
from types import SimpleNamespace

import pytest

from harness import TOP, read_trace, run_host
from system import APT_SECONDS, Debian

RECORD = "sudo lttctl record -- ls"
BUILD_TOOLS = {"dkms", "make", "linux-headers-amd64"}

# What is left of ltt outside the user's home and the test's own directory.
LEFT_OVER = r"""
    find / -xdev \( -path /home -o -path /var/log -o -path "$PWD" \) -prune -o \
        \( -name 'ltt' -o -name 'ltt[-.]*' -o -name 'lttctl*' -o -name 'lttreport*' \) -print
    grep -l '/ltt\.ko' /lib/modules/*/modules.dep || true
    dkms status
"""


def installed_packages(debian):
    return set(debian.check("dpkg-query -W -f '${Package}\\n'").stdout.split())


def built_for(debian):
    return set(re.findall(r"^ltt/.*?, (.*?), .*: installed",
                          debian.check("dkms status").stdout, re.M))


def record(debian, name):
    """The user's one command, in a new directory that holds one file."""
    result = debian.as_user(f"mkdir {name} && cd {name} && touch witness && {RECORD}")
    report = debian.as_user(f"lttreport time --json {name}/ltt-*")
    debian.run(f"cp -R /home/user/{name}/ltt-* {name}")
    return SimpleNamespace(result=result, report=report, trace=debian.cwd / name,
                           kernel=debian.check("uname -r").stdout.strip())


def check_recording(recording, kernel):
    assert "witness" in recording.result.check().stdout.split()
    assert recording.kernel == kernel
    metadata = (recording.trace / "metadata").read_text()
    assert 'source = "stock"' in metadata and f'"{kernel}"' in metadata

    trace = read_trace(recording.trace)
    [tid] = {event.tid for event in trace.named("sched_process_exec")
             if event["filename"].endswith(b"/ls")}
    opened = {event["filename"] for event in trace.of(tid).named("fs_open")
              if event["fd"] >= 0}
    assert {b"/etc/ld.so.cache", b"."} <= opened
    threads = json.loads(recording.report.check().stdout)["threads"]
    assert any(thread["tid"] == tid and thread["comm"] == "ls" and thread["syscall_ns"] > 0
               for thread in threads)


def trace_boot(debian, kernel, name):
    """Returns the programs that were run during the boot, in order."""
    debian.boot(kernel, "ltt.boot=sched_process_exec")
    debian.check(f"lttctl collect -o {name}; rmmod ltt")
    return [event["filename"] for event in read_trace(debian.cwd / name)]


def check_refusal(result, *words):
    assert (result.status, result.stdout) == (1, "")
    assert [word for word in words if word not in result.stderr] == [], result.stderr


@pytest.fixture(scope="module", params=["12", "13"], ids="debian{}".format)
def debian(request, module_scratch):
    directory = module_scratch / request.param
    directory.mkdir()
    packages = [shutil.copy(path, directory) for name in ("ltt-dkms", "ltt")
                for path in TOP.glob(f"build/deb/{name}_*.deb")]
    assert len(packages) == 2, "run 'make test-debian', which makes the packages"
    system = Debian(request.param, packages, directory)
    yield system
    system.machine.stop()


@pytest.fixture(scope="module")
def installation(debian):
    before = installed_packages(debian)
    debian.check("install -m 644 ltt*.deb /home/user/")
    debian.as_user("sudo apt install -y ./ltt_*.deb ./ltt-dkms_*.deb").check()
    return SimpleNamespace(
        added=installed_packages(debian) - before, built_for=built_for(debian),
        unprivileged=debian.as_user("lttctl record -- ls"),
        recording=record(debian, "first"))


@pytest.fixture(scope="module")
def no_headers(debian, installation):
    """A newer kernel is installed and booted, without asking for its headers."""
    debian.check("""
        cp /srv/archive/Packages.second /srv/archive/Packages
        apt-get update
        apt-get install -y $(sed -n 's/^Package: \\(linux-image-.*\\)/\\1/p' \\
                             /srv/archive/Packages)""", APT_SECONDS)
    [kernel] = set(debian.check("linux-version list").stdout.split()) - {debian.first_kernel}
    debian.boot(kernel)
    # Debian has no kernel without relay, so only the configuration file says so.
    return SimpleNamespace(
        kernel=kernel, has_module=kernel in built_for(debian), refusal=debian.as_user(RECORD),
        no_relay=debian.run(f"""
            sed 's/^CONFIG_RELAY=y/# CONFIG_RELAY is not set/' /boot/config-{kernel} >/run/config
            unshare --mount sh -c 'mount --bind /run/config /boot/config-{kernel}; {RECORD}'"""),
        no_relay_build=debian.run("""
            mkdir -p /run/headers/include && cp /run/config /run/headers/.config
            dkms build "$(dkms status | sed -n '1s/,.*//p')" -k 9.9 --kernelsourcedir /run/headers
            """))


@pytest.fixture
def no_module(no_headers):
    """On Debian 13, a newer kernel upgrades linux-headers-amd64 too."""
    if no_headers.has_module:
        pytest.skip("apt installed the headers together with the second kernel")
    return no_headers


@pytest.fixture(scope="module")
def lockdown(debian, no_headers):
    debian.boot(debian.first_kernel, "lockdown=integrity")
    return SimpleNamespace(refusal=debian.as_user(RECORD),
                           signer=debian.run("modinfo -F signer ltt").stdout)


@pytest.fixture(scope="module")
def second_kernel(debian, no_headers, lockdown):
    """The first kernel runs while the headers of the second are installed."""
    debian.as_user(f"sudo apt install -y linux-headers-{no_headers.kernel}").check()
    built = built_for(debian)
    return SimpleNamespace(
        built_for=built,
        by_initramfs=trace_boot(debian, debian.first_kernel, "by-initramfs"),
        # If its headers came later, this kernel's initramfs lacks the module.
        by_systemd=trace_boot(debian, no_headers.kernel, "by-systemd"),
        recording=record(debian, "second"))


@pytest.fixture(scope="module")
def removal(debian, second_kernel):
    debian.check("systemctl enable --now ltt-flight; lttctl mark still-running")
    debian.as_user("sudo apt purge -y ltt ltt-dkms").check()
    return SimpleNamespace(
        unloading=debian.run("rmmod ltt"), left_over=debian.check(LEFT_OVER).stdout,
        saved=debian.run("grep -rl still-running /var/log/ltt"))


@pytest.fixture(scope="module")
def source(debian, removal):
    """The checkout, with a module of a few lines: the tracer takes long to compile."""
    run_host("sh", "-c", 'git ls-files -z | tar -cf "$0" --null -T -',
             debian.cwd / "source.tar", cwd=TOP).check()
    debian.check("""
        mkdir /home/source; tar -xf source.tar -C /home/source; cd /home/source
        printf '%s\\n' 'obj-m := ltt.o' 'ltt-y := kernel/small.o' >Kbuild
        printf '%s\\n' '#include <linux/module.h>' 'MODULE_LICENSE("GPL");' >kernel/small.c""")
    return "/home/source"


def test_the_packages_bring_what_builds_the_module(debian, installation):
    assert BUILD_TOOLS <= installation.added
    assert any(re.fullmatch(r"gcc-\d+", name) for name in installation.added)
    assert installation.built_for == {debian.first_kernel}


def test_one_command_records(debian, installation):
    check_recording(installation.recording, debian.first_kernel)


def test_a_user_without_sudo_is_told(installation):
    check_refusal(installation.unprivileged, "only root can load", "sudo")


def test_missing_headers_are_named(no_module):
    check_refusal(no_module.refusal, "headers are missing",
                  f"'sudo apt install linux-headers-{no_module.kernel}'")


def test_a_kernel_without_relay_is_named(no_module):
    check_refusal(no_module.no_relay, "lacks CONFIG_RELAY")


def test_dkms_skips_a_kernel_without_relay(no_headers):
    result = no_headers.no_relay_build
    assert result.status == 77 and "BUILD_EXCLUSIVE" in result.stdout + result.stderr


def test_lockdown_asks_to_enrol_the_key_that_signed_the_module(lockdown):
    check_refusal(lockdown.refusal, "Secure Boot or kernel lockdown",
                  "mokutil --import /var/lib/dkms/mok.pub")
    assert "DKMS" in lockdown.signer


def test_dkms_builds_for_a_second_kernel(debian, no_headers, second_kernel):
    assert second_kernel.built_for == {debian.first_kernel, no_headers.kernel}


def test_the_second_kernel_records(no_headers, second_kernel):
    check_recording(second_kernel.recording, no_headers.kernel)


def test_the_initramfs_loads_the_module_before_init_runs(second_kernel):
    assert b"/sbin/init" in second_kernel.by_initramfs


def test_systemd_loads_the_module_if_the_initramfs_lacks_it(no_module, second_kernel):
    assert b"/sbin/init" not in second_kernel.by_systemd
    assert any(path.endswith(b"/systemd-udevd") for path in second_kernel.by_systemd)


def test_purging_leaves_only_the_traces(removal):
    assert removal.left_over == ""
    removal.saved.check()
    removal.unloading.check()


@pytest.mark.parametrize("choice, place", [("", "updates/dkms"), ("DKMS=0", "updates")])
def test_make_installs_and_uninstalls_the_module(debian, no_headers, source, choice, place):
    """What the user of another distribution does."""
    refused = debian.as_user(f"make -C {source} install-module {choice} PREFIX=~/.local")
    assert refused.status and "only root can install a module" in refused.stderr

    debian.as_user(f"sudo make -C {source} install-module {choice}").check()
    loaded = debian.check("modprobe ltt; rmmod ltt; modinfo -n ltt").stdout
    assert f"/{no_headers.kernel}/{place}/ltt.ko" in loaded

    debian.as_user(f"sudo make -C {source} uninstall").check()
    assert debian.check(LEFT_OVER).stdout == ""
