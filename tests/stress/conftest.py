# SPDX-License-Identifier: GPL-2.0
"""The options of "make stress", and its fixtures. See docs/stress.md."""

import argparse
import random
import re

import pytest

from debug_kernel import DebugGuest, DebugMachine
from harness import target

UNITS = {"": 1, "s": 1, "m": 60, "min": 60, "h": 3600}

# The caches that events copy from; all of them would double the time.
POISON = ("slab_debug=P,kmalloc-*,names_cache,task_struct,dentry,filp,sock_inode_cache "
          "page_poison=1 page_owner=on")


def duration(text):
    match = re.fullmatch(r"(\d+(?:\.\d+)?) *([a-z]*)", text.lower())
    if not match or match[2] not in UNITS:
        raise argparse.ArgumentTypeError(
            f"'{text}' is not a time such as 90, 90s, 30min or 2h")
    return float(match[1]) * UNITS[match[2]]


def pytest_addoption(parser):
    parser.addoption("--seed", type=int, default=random.randrange(10 ** 9),
                     help="of every random choice")
    parser.addoption("--duration", type=duration, default="30min",
                     help="of each soak")
    parser.addoption("--short", action="store_true",
                     help="leave out kmemleak, and the tests marked long")


@pytest.hookimpl(trylast=True)
def pytest_configure(config):
    config.addinivalue_line("markers", "long: not part of the short form")
    if not target.is_default or target.flavour != "default":
        raise pytest.UsageError("the stress tests choose their own kernels")
    if config.getoption("short"):
        config.option.markexpr = "not long"


def pytest_report_header(config):
    return (f"SEED={config.getoption('seed')} "
            f"DURATION={config.getoption('duration'):g}s")


def pytest_terminal_summary(terminalreporter, config):
    """A pass means little without the figures of what was reached."""
    for outcome in "passed", "failed":
        for report in terminalreporter.getreports(outcome):
            if report.user_properties:
                terminalreporter.write_sep("-", report.head_line)
            for name, value in report.user_properties:
                terminalreporter.write_line(f"{name}: {value}")
    terminalreporter.write_line(pytest_report_header(config))


@pytest.fixture
def seed(request):
    return request.config.getoption("seed")


@pytest.fixture
def seconds(request):
    return request.config.getoption("duration")


@pytest.fixture(scope="session")
def kmemleak(request):
    return not request.config.getoption("short")


@pytest.fixture(scope="module")
def poisoned_machine(request, scratch_root, kmemleak):
    arguments = " ".join([POISON, *getattr(request.module, "KERNEL_ARGUMENTS", [])])
    machine = DebugMachine(scratch_root, ["--debug", "--memory", "384M", "--append", arguments],
                           kmemleak)
    yield machine
    machine.stop()


@pytest.fixture
def poisoned(poisoned_machine, scratch):
    """A debug kernel that poisons free memory, and knows who took each page."""
    guest = DebugGuest(poisoned_machine, scratch)
    yield guest
    guest.reset()
