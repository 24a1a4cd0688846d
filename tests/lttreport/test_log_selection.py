# SPDX-License-Identifier: GPL-2.0
"""Choosing the log's lines by call, class, path, result and duration."""

import re

import pytest

import forge
from forge import Forge
from harness import run_host
from reports import refusal, report, text

CLASSES = ("%file %desc %network %process %signal %ipc %memory %creds %clock %stat %lstat %fstat "
           "%%stat %statfs %fstatfs %%statfs").split()


@pytest.mark.host_side
def test_the_classes_are_those_of_strace(guest, scratch, monkeypatch):
    guest.check(f"""for class in all {" ".join(CLASSES)}; do
        strace -e trace=$class -o $class every_call || [ $? = 42 ]; done""")

    def straced(name):
        return set(re.findall(r"^(\w+)\(", (scratch / name).read_text(), re.M))

    # Linux has numbers for these, and never had the calls.
    names = sorted(straced("all") - {"getpmsg", "putpmsg", "epoll_ctl_old", "epoll_wait_old"})
    monkeypatch.setattr(forge, "SYSCALLS", names)
    made = Forge()
    packet = made.packet(0, 0, 10 * len(names), tid=5)
    for number, name in enumerate(names):
        packet.enter(10 * number, name).leave(10 * number + 5)
    trace = made.write(scratch / "trace")
    differences = {name: {line["name"] for line in report("log", trace, "-e", name)["log"]}
                   ^ straced(name) & set(names) for name in CLASSES}
    assert len(names) > 300 and differences == dict.fromkeys(CLASSES, set())


@pytest.fixture(scope="module")
def trace(module_scratch):
    """Each call's result tells it from the others."""
    made = Forge()
    packet = made.packet(0, 0, 10_000, tid=5)
    for time, name, ret, took in [(100, "/etc/a", 3, 10), (200, "/etc/sub/b", -2, 10),
                                  (300, "/etcetera", -13, 500)]:
        packet.enter(time * 10, "openat").add(time * 10 + 1, "fs_open", fd=ret, filename=name)
        packet.leave(time * 10 + took, ret)
    packet.enter(5000, "getppid").leave(5499, 1).enter(6000, "pause").leave(7000, -4)
    packet.add(7001, "signal_deliver", sig=2)
    return made.write(module_scratch / "trace")


@pytest.mark.parametrize("options, results", [
    ("", [3, -2, -13, 1, -4, None]),
    ("-e trace=openat", [3, -2, -13]),
    ("--trace=GETPPID,?absent -e pause", [1, -4]),
    ("-e !openat,pause", [1]),
    ("-e trace=file -e status=successful", [3]),
    ("-e /^(get|pa) -e !pause", [1]),
    ("-e get*", [1]),
    ("-e trace=none", []),
    ("-Z", [-2, -13, -4]),
    ("-z", [3, 1]),
    ("--error enoent,EINTR", [-2, -4]),
    ("--slower 500ns", [-13, -4]),
    ("-P /etc", []),
    ("-P /etc/", [3, -2]),
    ("-P /etc//sub/../a -P /etcetera", [3, -13]),
    ("-P / -Z", [-2, -13]),
])
def test_what_is_chosen(trace, options, results):
    assert [line["ret"] for line in report("log", trace, *options.split())["log"]] == results


def test_a_path_may_be_relative(trace):
    log = run_host("lttreport", "log", "-P", "a", trace, cwd="/etc").check()
    assert log.stdout.count("\n") == 1


@pytest.mark.parametrize("options, cause", [
    ("-e opnat", "no call 'opnat'"), ("--error ENOPE", "no 'ENOPE'"), ("-Z -z", "both"),
    ("--raw -P /", "--raw"), ("-e signal=none", "strace's '-e signal=none'")])
def test_a_choice_that_can_match_nothing_is_refused(trace, options, cause):
    assert cause in refusal("log", *options.split(), trace, status=2)


def test_stamps(trace):
    stamps = [run_host("lttreport", "log", option, trace, env={"TZ": "UTC-1"}).stdout.split()[0]
              for option in ("-t", "-tt", "-ttt")]
    assert stamps == ["23:13:20", "23:13:20.000001", "1700000000.000001"]
    assert report("log", trace, "-t")["log"][0]["time_of_day_ns"] == forge.EPOCH + 1000


def test_a_gap_is_always_shown_with_its_loss(scratch):
    made = Forge()
    made.packet(0, 0, 100, tid=5)
    made.packet(0, 200, 300, tid=5, lost=7)
    assert "7 events were lost ===" in text("log", made.write(scratch / "trace"), "-Z")
