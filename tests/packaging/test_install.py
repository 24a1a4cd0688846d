# SPDX-License-Identifier: GPL-2.0
"""What "make install" and the packages deliver. scripts/check-install does
the same from a clone, which takes too long for here."""

import json
import re
import shlex

import pytest

from harness import TOP, run_host

pytestmark = pytest.mark.host_side

COMMANDS = ("ltt", "lttctl", "lttreport", "lttvm")
COMPLETION = TOP / "packaging/completion.bash"


def make(*arguments, **keywords):
    return run_host("make", "-s", "-C", TOP, *arguments, **keywords)


def files(root):
    return {str(path.relative_to(root)) for path in root.rglob("*")
            if not path.is_dir()}


def subcommands(name):
    return re.findall(r"^  ([a-z][a-z-]*)  ", run_host(name, "--help").stdout, re.M)


@pytest.fixture(scope="module")
def prefix(module_scratch, flavour):
    if flavour == "vanilla":
        pytest.skip("the unpatched kernel has no tracer")
    path = module_scratch / "100% my prefix"
    make("install", f"PREFIX={path}/", f"FLAVOUR={flavour}").check()
    return path


def test_the_installed_commands_use_the_installation(prefix, lttvm, scratch):
    result = lttvm("--", "sh", "-c", "command -v lttctl; "
                   "lttctl record -o trace -- cat /proc/version >/dev/null",
                   env={"PATH": f"{prefix}/bin:/usr/bin:/bin"}).check()
    assert result.stdout == f"{prefix}/bin/lttctl\n"
    report = run_host(prefix / "bin/lttreport", "time", "--json",
                      scratch / "trace").check()
    threads = json.loads(report.stdout)["threads"]
    assert "cat" in {thread["comm"] for thread in threads}
    assert not list(prefix.rglob("__pycache__"))


def test_the_installed_manual_has_all_that_it_links_to(prefix):
    manual = prefix / "share/doc/ltt"
    linked = {name for page in manual.glob("*.md")
              for name in re.findall(r"\]\(([^#:()]+)[#)]", page.read_text())}
    assert linked | {"README.md"} == files(manual)


def test_a_kernel_that_is_not_installed_is_named(prefix, scratch, flavour):
    result = run_host(prefix / "bin/lttvm", "--arch", "s390x", "--", "true",
                      cwd=scratch, env={"LTT_NO_BUILD": ""})
    assert result.status == 125
    assert f"there are: 6.12-x86_64-{flavour}" in result.stderr
    assert "make install-vm ARCH=s390x" in result.stderr


def test_uninstall_removes_ours_alone(scratch, flavour):
    place = ("DESTDIR=~/st age", "PREFIX=/opt/x", f"FLAVOUR={flavour}")
    root = scratch / "st age/opt/x"
    (root / "bin").mkdir(parents=True)
    (root / "bin/other").touch()
    home = {"HOME": str(scratch)}

    make("install", *place, env=home).check()
    assert {f"bin/{name}" for name in COMMANDS} < files(root)
    unit = (root / "lib/systemd/system/ltt-flight.service").read_text()
    assert 'ExecStart="/opt/x/bin/lttctl"' in unit

    make("uninstall", *place, env=home).check()
    assert files(root) == {"bin/other"}
    assert "is not installed" in make("uninstall", *place, env=home).stderr


@pytest.mark.parametrize("arguments, cause", [
    ("ARCH=mips", "no architecture 'mips'"),
    ("ARCH=ppc64el KERNEL=6.1", "no kernel '6.1' for ppc64le"),
    ("apply", "KDIR=DIR"),
    ("install-tools DESTDIR=build/scratch PREFIX=usr", "an absolute path"),
    ("install-tools PREFIX=Makefile/x", "is not a directory"),
])
def test_make_refuses_bad_arguments(arguments, cause):
    result = make(*arguments.split())
    assert result.status and cause in result.stderr


def test_make_ignores_the_arch_of_another_tree():
    result = make("-n", "kernel", env={"ARCH": "arm64", "LTT_NO_BUILD": ""})
    assert result.stdout.split()[-1] == "x86_64"
    assert "ignoring ARCH=arm64" in result.stderr


@pytest.mark.parametrize("text, cause", [
    (None, "cannot read"),
    ("hello\n", "is not a kernel configuration"),
    ("# Linux/arm64 6.1.0 Kernel Configuration\nCONFIG_SMP=y\n",
     "is for arm64"),
])
def test_a_bad_kernel_configuration_is_refused(scratch, text, cause):
    if text:
        (scratch / "config").write_text(text)
    result = run_host(TOP / "packaging/kernel-deb", "--check", "x86_64",
                      "6.12", scratch / "config")
    assert result.status == 1 and cause in result.stderr


@pytest.mark.parametrize("name", COMMANDS)
def test_a_man_page_has_every_command_and_option(prefix, name):
    shown = run_host("man", "--warnings", "-l",
                     prefix / f"share/man/man1/{name}.1",
                     env={"MANWIDTH": "200"}).check()
    assert shown.stderr == ""
    synopsis, _, description = shown.stdout.partition("\nDESCRIPTION\n")
    assert not re.search(r"\]\(|\*\*|\|---", description)

    commands = ["trace", "top"] if name == "ltt" else subcommands(name)
    assert commands or name == "lttvm"
    for command in commands:
        assert f"{name} {command} " in synopsis and command in description
    helps = "".join(run_host(name, *words, "--help").check().stdout
                    for words in [[command] for command in commands] or [[]])
    option = re.compile(r"(?<![\w-])--?[a-z][a-z-]*")
    assert (set(option.findall(helps)) - {"-h", "--help"}
            <= set(option.findall(description)))


def complete(line):
    words = line.split(" ")
    return run_host("bash", "-c", f"""
        . {shlex.quote(str(COMPLETION))}
        COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
        _ltt "$1" "${{@: -1}}" "${{@: -2:1}}"
        echo "${{COMPREPLY[@]}}"
        """, "bash", *words).check().stdout.split()


@pytest.mark.parametrize("line, offered", [
    ("lttctl st", "start stop status"),
    ("lttctl start --tr", "--trigger-killed --trigger-loop --trigger-slow"),
    ("lttctl stop --tr", ""),
    ("lttctl record --flight --no", "--no-argv"),
    ("lttctl record -- lttre", "lttreport"),
    ("lttreport s", "syscalls stalls sql"),
    ("ltt t", "trace top time"),
    ("ltt top --view f", "files"),
    ("lttreport export --format p", "perfetto perfetto-proto pprof"),
    ("lttreport export --format = s", "sqlite svg"),
    ("lttvm --i", "--icount"),
    ("lttvm --arch ar", "arm64 arm"),
])
def test_completion(line, offered):
    assert complete(line) == offered.split()


def test_completion_knows_every_target():
    assert set(complete("lttvm --arch ")) == {
        path.stem for path in TOP.glob("arch/*/*.target")}


def test_completion_offers_running_sessions(guest):
    result = guest.check(f"""
        lttctl start web --flight >&2
        bash -c '. "$0"; COMP_WORDS=(lttctl stop w) COMP_CWORD=2
                 _ltt lttctl w stop; echo "${{COMPREPLY[@]}}"' '{COMPLETION}'
        lttctl stop web >&2""")
    assert result.stdout == "web\n"
