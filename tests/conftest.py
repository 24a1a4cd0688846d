# SPDX-License-Identifier: GPL-2.0
"""Fixtures, and the last line of the output. See docs/testing.md."""

import re
import shutil
import tempfile
from pathlib import Path

import pytest

from harness import TOP, Guest, Machine, run_host
from harness.host import FLAVOURS


def pytest_addoption(parser):
    parser.addoption("--flavour", choices=FLAVOURS, default="default",
                     help="the kernel that guests boot")


def pytest_unconfigure(config):
    """Runs after pytest's own summary. Each test counts once."""
    reporter = config.pluginmanager.get_plugin("terminalreporter")
    if not reporter or not reporter.stats:
        return

    def tests(*outcomes):
        return {report.nodeid for outcome in outcomes
                for report in reporter.stats.get(outcome, [])}

    failed = tests("failed", "error")
    passed = tests("passed", "xpassed") - failed
    skipped = tests("skipped", "xfailed") - failed
    reporter.write_line(f"{len(passed)} passed, {len(failed)} failed"
                        + (f", {len(skipped)} skipped" if skipped else ""))


def make_directory(parent, name):
    prefix = re.sub(r"\W+", "_", name)[:60] + "-"
    path = Path(tempfile.mkdtemp(prefix=prefix, dir=parent))
    # Some tests give up root in the guest.
    path.chmod(0o755)
    return path


@pytest.fixture(scope="session")
def flavour(request):
    return request.config.getoption("flavour")


@pytest.fixture(scope="session")
def scratch_root(request):
    """This run's own directory; kept if a test failed."""
    parent = TOP / "build/scratch"
    parent.mkdir(parents=True, exist_ok=True)
    root = make_directory(parent, "run")
    yield root
    if not request.session.testsfailed:
        shutil.rmtree(root)


@pytest.fixture
def scratch(request, scratch_root):
    return make_directory(scratch_root, request.node.name)


@pytest.fixture(scope="module")
def module_scratch(request, scratch_root):
    return make_directory(scratch_root, request.module.__name__)


@pytest.fixture(scope="session")
def machine(scratch_root, flavour):
    """The one machine behind `guest` and `module_guest`."""
    shared = Machine(scratch_root, FLAVOURS[flavour])
    yield shared
    shared.stop()


@pytest.fixture
def guest(machine, scratch):
    """The long-lived guest, in this test's scratch directory."""
    view = Guest(machine, scratch)
    yield view
    view.reset()


@pytest.fixture(scope="module")
def module_guest(machine, module_scratch):
    """The same guest, for a fixture that records once for many tests."""
    view = Guest(machine, module_scratch)
    yield view
    view.reset()


@pytest.fixture
def boot(scratch, flavour):
    """boot(LTTVM_OPTION...) gives a new guest, which ends with the test."""
    machines = []

    def new_guest(*options):
        machines.append(Machine(scratch, [*FLAVOURS[flavour], *options]))
        return Guest(machines[-1], scratch)

    yield new_guest
    for booted in machines:
        booted.stop()


@pytest.fixture
def lttvm(scratch, flavour):
    """lttvm(ARGUMENT...) runs the command itself to its end."""
    def run(*arguments, **keywords):
        return run_host("lttvm", *FLAVOURS[flavour], *arguments,
                        **{"cwd": scratch} | keywords)

    return run
