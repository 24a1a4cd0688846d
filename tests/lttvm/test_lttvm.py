# SPDX-License-Identifier: GPL-2.0
"""lttvm: what a command sees in the guest, and what its caller sees."""

import os
import random
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest

from harness import BIN, TOP, run_host, target
from harness.host import ENVIRONMENT

PANIC = "echo c >/proc/sysrq-trigger"


@pytest.fixture
def tracer(flavour):
    if flavour == "vanilla":
        pytest.skip("the unpatched kernel has no tracer")


@pytest.mark.parametrize("arguments, cause", [
    ("--arch mips -- true", "architecture 'mips' is not supported"),
    ("--kernel 5.10 -- true", "kernel '5.10' is not supported"),
    ("--arch ppc64el --kernel 6.1 -- true", "not supported on ppc64el"),
    ("--cpus 0 -- true", "'0' is not a number of CPUs"),
    ("--memory lots -- true", "'lots' is not a size"),
    ("--memory 4096k -- true", "too little"),
    ("--timeout nan -- true", "not a positive number"),
    ("--vmcore nowhere/core -- true", "existing directory"),
    ("--debug --unpatched -- true", "not allowed with"),
    ("--rt --kernel 6.1 -- true", "6.1 has no PREEMPT_RT"),
    ("--lttng --rt -- true", "not built for the kernel of --rt"),
    ("--lttng --kernel 6.1 --arch arm64 -- true", "cannot run LTTng's"),
    ("--lttng --kernel 6.1 --unpatched -- true", "needs ltt's tracepoints"),
    ("--lttng --kernel 7.3 -- true", "--lttng needs --kernel 6.1 or 6.12"),
    ("--stock --kernel 5.10 -- true", "choose from: 6.12, 6.1, 7.3"),
    ("--stock --arch arm64 --kernel 7.3 -- true", "stock kernel '7.3' is not supported on arm64"),
    ("--stock --arch s390x -- true", "--stock is not supported on s390x; choose from: x86_64, arm"),
    ("--stock --debug -- true", "not allowed with"),
    ("--stock --lttng --kernel 6.1 -- true", "which a stock kernel lacks"),
    ("--colour -- true", "--colour"),
    ("--", "no command"),
])
def test_bad_options_are_refused(arguments, cause):
    result = run_host("lttvm", *arguments.split(), cwd=TOP)
    assert (result.status, result.stdout) == (125, "")
    assert cause in result.stderr and result.stderr.count("\n") == 1


@pytest.mark.host_side
def test_more_cpus_than_the_kernel_has_room_for_are_refused(lttvm):
    limit = int(target.config["NR_CPUS"])
    result = lttvm("--cpus", str(limit + 1), "--", "true")
    assert (result.status, result.stdout) == (125, "")
    assert result.stderr == f"lttvm: --cpus: the kernel supports at most {limit}\n"


def test_lttvm_and_make_agree_on_the_targets(monkeypatch):
    monkeypatch.syspath_prepend(TOP / "tools")
    from lttvm.machines import MACHINES

    assert set(MACHINES) == {path.stem for path in TOP.glob("arch/*/*.target")}
    for machine in MACHINES.values():
        for name in (machine.arch, *machine.aliases):
            said = run_host(
                "make", "-f", TOP / "scripts/target.mk", "-f", "-",
                f"ARCH={name}",
                stdin=b"all:; @echo $(ARCH) $(KERNELS) $(QEMU_PACKAGE)")
            assert said.check().stdout.split() == [
                machine.arch, ",".join(machine.kernels), machine.qemu_package]


@pytest.mark.host_side
def test_the_root_directory_is_never_made_writable(lttvm):
    result = lttvm("--", "true", cwd="/")
    assert result.status == 125 and "cannot share /" in result.stderr


def test_streams_are_exact_and_separate(lttvm):
    # The last bytes resemble the start of the end mark.
    data = random.Random(1).randbytes(3_000_000) + b"\r\n\xfflttvm-"
    result = lttvm("--", "sh", "-c", """
        echo one >/dev/stderr
        sleep 999 &
        (echo two >&2) & wait $!
        cat /dev/stdin
        printf three >&2
        exit 42""", stdin=data)
    assert (result.status, result.stderr) == (42, "one\ntwo\nthree")
    assert os.fsencode(result.stdout) == data


def test_arguments_and_environment_arrive_intact(lttvm):
    words = ["", "a b", "'", '"$HOME" \\', "*", "--cpus", "--", "new\nline",
             os.fsdecode(b"\xff\xc3\xa9")]
    result = lttvm("--", "sh", "-c", r'printf "%s\0" "$ODD" "$@"; kill $$',
                   "sh", *words, env={"ODD": "it's $odd"})
    assert result.stdout.split("\0") == ["it's $odd", *words, ""]
    assert result.status == 128 + signal.SIGTERM
    assert result.stderr == ""


def test_a_missing_command_is_named(lttvm):
    result = lttvm("--", "no-such-command")
    assert result.status == 127 and "no-such-command" in result.stderr


foreign_only = target.needs(not target.sees_host, "runs the host's programs")


@foreign_only
def test_what_a_foreign_guest_cannot_run_is_explained(lttvm, scratch):
    shutil.copy("/bin/true", scratch / "native")
    (scratch / "script").write_text("#!/usr/bin/python3\n")
    run_host(f"{target.cross_compile}gcc", "-xc", "-", "-o", "dynamic",
             stdin=b"int main(void) { return 0; }", cwd=scratch).check()
    for name, cause in (("native", "is a program for x86_64"),
                        ("script", "is a script for /usr/bin/python3"),
                        ("dynamic", "is dynamically linked")):
        result = lttvm("--", f"./{name}")
        assert result.status == 126 and cause in result.stderr


@foreign_only
def test_a_static_command_is_brought_along(lttvm, tmp_path):
    program = tmp_path / "elsewhere"
    run_host(f"{target.cross_compile}gcc", "-static", "-xc", "-", "-o",
             program, stdin=b"int main(void) { return 42; }").check()
    assert lttvm("--", program).status == 42


@pytest.mark.host_side
def test_checkout_and_directory_under_tmp(lttvm, tmp_path):
    checkout, cwd = tmp_path / "check out", tmp_path / "a, b"
    shutil.copytree(TOP / "tools/lttvm", checkout / "tools/lttvm")
    (checkout / "arch").symlink_to(TOP / "arch")
    (checkout / "build/bin").mkdir(parents=True)
    (checkout / "build/kernel").symlink_to(TOP / "build/kernel")
    shutil.copy(BIN / "lttvm", checkout / "build/bin", follow_symlinks=False)
    (checkout / "build/bin/mytouch").symlink_to("/usr/bin/touch")
    cwd.mkdir()

    path = f"{checkout}/build/bin:{ENVIRONMENT['PATH']}"
    lttvm("--", "mytouch", "here", "../not-here", cwd=cwd,
          env={"PATH": path}).check()
    assert (cwd / "here").exists() and not (tmp_path / "not-here").exists()


@target.needs(target.sees_host, "does not see the host's root")
def test_the_host_is_read_only_even_after_a_remount(guest):
    probe = TOP / "build/written-by-a-guest"
    result = guest.run(f"""unshare -m sh -c '
        mount -o remount,bind,rw /; touch "$0"' '{probe}'""")
    assert "Read-only file system" in result.stderr and not probe.exists()


def test_the_current_directory_is_coherent(guest, scratch):
    for text in ("short", "much longer than before", "x"):
        (scratch / "file").write_text(text)
        assert guest.check("cat file").stdout == text

    guest.check("(echo early; touch wrote; exec sleep 999) >open &\n"
                "until [ -e wrote ]; do sleep 0.1; done")
    assert (scratch / "open").read_text() == "early\n"


@target.needs_host("python3")
def test_files_in_the_current_directory_can_be_mapped(guest, scratch):
    (scratch / "file").write_text("before")
    guest.check("""python3 -IS -c 'import mmap, os
with mmap.mmap(os.open("file", os.O_RDWR), 0) as memory:
    memory[:] = memory[:].upper()
    memory.flush()'""")
    assert (scratch / "file").read_text() == "BEFORE"


def test_the_guest_is_a_usable_system(guest):
    mounts = {line.split()[1]: line.split()[2] for line in
              guest.check("cat /proc/mounts").stdout.splitlines()}
    assert mounts.items() >= {
        "/proc": "proc", "/sys": "sysfs", "/dev/pts": "devpts",
        "/dev/shm": "tmpfs", "/run": "tmpfs", "/tmp": "tmpfs",
        "/sys/kernel/tracing": "tracefs", "/sys/fs/cgroup": "cgroup2"}.items()
    assert guest.check("""
        id -u; nproc; ls /sys/class/net; cat /sys/class/net/lo/carrier
        echo fd | cat /dev/fd/0
        unshare --user true
        """).stdout.split() == ["0", "2", "lo", "1", "fd"]


def test_the_tracer_is_loaded_and_modules_are_found(tracer, guest, flavour):
    guest.check("test -c /dev/ltt")
    # A guest whose kernel has no module at all has no lib/modules either.
    if "m" in target.config.values():
        guest.check("modprobe ltt")
    if "LTT_NMI_TEST" in target.config:
        guest.check("modprobe -n ltt_nmi_test")
    if flavour in ("default", "stock"):
        guest.check("rmmod ltt; test ! -e /dev/ltt")
        guest.check("modprobe ltt; test -c /dev/ltt")


def test_the_tracer_gets_its_kernel_arguments(tracer, boot):
    guest = boot("--append", 'ltt.boot_size="2M" other.boot_size=4M')
    value = guest.check("cat /sys/module/ltt/parameters/boot_size")
    assert value.stdout == "2M\n"


def test_machine_options_take_effect(lttvm):
    result = lttvm("--icount", "--memory", "512MiB", "--append", "a=1 b=2",
                   "--", "sh", "-c",
                   "nproc; head -n 1 /proc/meminfo; cat /proc/cmdline").check()
    cpus, memory, arguments = result.stdout.splitlines()
    assert cpus == "1"
    assert 256 << 10 < int(memory.split()[1]) <= 512 << 10
    assert arguments.endswith(" a=1 b=2")


def test_a_panic_fails_and_can_be_dumped(lttvm, scratch):
    result = lttvm("--memory", "384M", "--vmcore", "core", "--", "sh", "-c",
                   PANIC)
    assert result.status == 125
    assert "sysrq triggered crash" in result.stderr
    assert "panic+0x" in result.stderr
    core = (scratch / "core").read_bytes()
    (scratch / "core").unlink()
    assert core.startswith(b"\x7fELF") and b"sysrq triggered crash" in core


def test_a_last_moment_warning_fails_a_successful_command(lttvm):
    warning = "WARNING: possible circular locking dependency detected"
    result = lttvm("--", "sh", "-c", f"echo '<4>{warning}' >/dev/kmsg")
    assert result.status == 125 and warning in result.stderr


OUT_OF_MEMORY = """(echo 1000 >/proc/self/oom_score_adj
    exec dd if=/dev/zero of=/dev/null bs=500M count=1); echo status $?"""
CALL_TRACE = "echo '<4>Call Trace:' >/dev/kmsg"
# About one victim in fifty prints this by itself.
NO_PAGE = f"echo '<4>dd: page allocation failure: order:0' >/dev/kmsg; {CALL_TRACE}"


@pytest.mark.parametrize("then, status", [(f"{NO_PAGE}; exit 3", 3), (CALL_TRACE, 125)],
                         ids=["alone", "then a fault"])
def test_an_oom_kill_is_no_failure_and_hides_none(lttvm, then, status):
    result = lttvm("--memory", "384M", "--", "sh", "-c", f"""
        echo 1 >/proc/sys/vm/overcommit_memory
        {OUT_OF_MEMORY}; {then}""")
    assert result.status == status
    assert status == 125 or result.stdout == "status 137\n"
    assert ("OOM killer ended process" in result.stderr) == (status != 125)


def test_a_reset_is_a_failure(lttvm):
    result = lttvm("--", "sh", "-c", "echo b >/proc/sysrq-trigger")
    assert result.status == 125 and "before the command ended" in result.stderr


@pytest.mark.host_side
def test_a_hang_times_out(lttvm):
    result = lttvm("--timeout", "1", "--", "sleep", "999")
    assert result.status == 124 and "timed out" in result.stderr


@pytest.mark.host_side
@pytest.mark.parametrize("crashes, status, output", [(1, 0, "input"), (2, 125, "")])
def test_a_crash_of_qemu_at_boot_is_tried_again_once(lttvm, scratch, crashes, status, output):
    (scratch / "bin").mkdir()
    qemu = scratch / "bin/qemu-system-x86_64"
    qemu.write_text(f"""#!/bin/sh
        case "$*" in *-initrd*)
            echo >>{scratch}/boots; ulimit -c 0
            [ $(wc -l <{scratch}/boots) -gt {crashes} ] || kill -SEGV $$
        esac
        exec {shutil.which(qemu.name)} "$@"
    """)
    qemu.chmod(0o755)
    result = lttvm("--", "cat", stdin=b"input",
                   env={"PATH": f"{qemu.parent}:{ENVIRONMENT['PATH']}"})
    assert (result.status, result.stdout) == (status, output)
    assert result.stderr.count("trying once more") == 1


def is_running(pid):
    try:
        return "zombie" not in Path(f"/proc/{pid}/status").read_text()
    except (FileNotFoundError, ProcessLookupError):
        return False


@pytest.mark.host_side
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_a_signal_leaves_nothing_behind(flavour, scratch, name):
    number = signal.Signals[name]
    with subprocess.Popen(
            ["lttvm", *target.lttvm_options, "--", "sh", "-c",
             "echo; sleep 999"],
            cwd=scratch, env=ENVIRONMENT | {"TMPDIR": str(scratch)},
            stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
            # A shell ignores SIGINT in what it runs in the background.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            ) as process:
        assert process.stdout.readline() == b"\n"
        qemu = int(run_host("pgrep", "-P", process.pid).check().stdout)
        process.send_signal(number)
        assert process.wait() == -number

    deadline = time.monotonic() + 60
    while is_running(qemu) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert not is_running(qemu)
    assert not list(scratch.iterdir())
