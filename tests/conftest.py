# SPDX-License-Identifier: GPL-2.0
"""Fixtures, and the last line of the output. See docs/writing-a-test.md."""

import re
import shutil
import tempfile
from pathlib import Path

import pytest

from harness import TOP, Guest, Machine, run_host, sanitizers, target
from harness.host import FLAVOURS
from harness.target import ABIS, DEFAULT_KERNEL, NATIVE

# Every fixture that boots a guest depends on this one.
BOOTS = "flavour"


def pytest_addoption(parser):
    parser.addoption("--arch", choices=ABIS, default=NATIVE,
                     help="the guests' architecture")
    parser.addoption("--kernel", default=DEFAULT_KERNEL,
                     help="the version of their kernel")
    parser.addoption("--flavour", choices=FLAVOURS, default="default",
                     help="its configuration")
    parser.addoption("--stock", action="store_true",
                     help="short for --flavour=stock: Debian's own kernel")
    parser.addoption("--append", metavar="ARGS", action="append", default=[],
                     help="add to the command line of every guest's kernel")
    parser.addoption("--lttng", action="store_true",
                     help="also test the bridge, which 'make lttng' has built; implied by 6.1")
    parser.addoption("--sanitize", action="store_true",
                     help="use the tools in build/sanitize, and fail on their reports")


def pytest_configure(config):
    option = config.getoption
    if option("stock") and option("flavour") not in ("default", "stock"):
        raise pytest.UsageError(f"--stock: Debian's kernel has no flavour {option('flavour')}")
    target.choose(option("arch"), option("kernel"),
                  "stock" if option("stock") else option("flavour"), option("append"),
                  option("lttng"))
    config.addinivalue_line(
        "markers", "host_side: the result cannot depend on the target")
    config.addinivalue_line(
        "markers", "needs_patches(name): skipped on a stock kernel, if the manual lists the name")


def pytest_report_header():
    return ", ".join([f"target: {target.arch}", f"Linux {target.kernel}", target.flavour,
                      *target.kernel_args])


def pytest_collection_modifyitems(config, items):
    """Only the default target runs the tests of the host's side."""
    if target.is_default and target.flavour != "debug":
        return
    kept, left_out = [], []
    for item in items:
        wanted = (BOOTS in item.fixturenames
                  and not item.get_closest_marker("host_side"))
        (kept if wanted else left_out).append(item)
    config.hook.pytest_deselected(items=left_out)
    items[:] = kept


def pytest_runtest_setup(item):
    for mark in item.iter_markers("needs_patches"):
        if not target.has(*mark.args):
            pytest.skip(f"a stock kernel lacks {mark.args[0]}")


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
def flavour():
    return target.flavour


@pytest.fixture(scope="session")
def scratch_root(request):
    """This run's own directory; kept if a test failed."""
    parent = TOP / "build/scratch"
    parent.mkdir(parents=True, exist_ok=True)
    root = make_directory(parent, "run")
    yield root
    if not request.session.testsfailed:
        shutil.rmtree(root)


@pytest.fixture(scope="session", autouse=True)
def sanitizer_logs(request):
    if not request.config.getoption("sanitize"):
        return None
    return sanitizers.enable(make_directory(request.getfixturevalue("scratch_root"), "logs"))


@pytest.fixture(autouse=True)
def no_sanitizer_report(sanitizer_logs):
    """Also from a daemon, or from a command that the test expects to fail."""
    yield
    if sanitizer_logs:
        sanitizers.check(sanitizer_logs)


@pytest.fixture
def scratch(request, scratch_root):
    return make_directory(scratch_root, request.node.name)


@pytest.fixture(scope="module")
def module_scratch(request, scratch_root):
    return make_directory(scratch_root, request.module.__name__)


@pytest.fixture(scope="session")
def machine(scratch_root, flavour):
    """The one machine behind `guest` and `module_guest`."""
    shared = Machine(scratch_root)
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


def booter(directory):
    machines = []

    def new_guest(*options):
        machines.append(Machine(directory, options))
        return Guest(machines[-1], directory)

    yield new_guest
    for booted in machines:
        booted.stop()


@pytest.fixture
def boot(scratch, flavour):
    """boot(LTTVM_OPTION...) gives a new guest, which ends with the test."""
    yield from booter(scratch)


@pytest.fixture(scope="module")
def module_boot(module_scratch, flavour):
    """The same, for a fixture that records once for many tests."""
    yield from booter(module_scratch)


@pytest.fixture
def lttvm(scratch, flavour):
    """lttvm(ARGUMENT...) runs the command itself to its end."""
    def run(*arguments, **keywords):
        return run_host("lttvm", *target.lttvm_options, *arguments,
                        **{"cwd": scratch} | keywords)

    return run
