# SPDX-License-Identifier: GPL-2.0
"""The benchmark runs, and refuses what it cannot measure. Its figures are not judged here."""

import json
import sys
from xml.etree import ElementTree

import pytest

from harness import run_host, target
from harness.host import TOP

pytestmark = target.needs(target.flavour == "default", "is not measured in this flavour")

COMPARE = TOP / "bench/compare"


def test_a_comparison_counts_the_events_and_is_drawn(scratch):
    saved = scratch / "figures.json"
    run_host(COMPARE, "--kernel", "6.12", "--tracers", "ltt", "--work", "getppid", "--to", "file",
             "--json", saved).check()
    [traced] = (row for row in json.loads(saved.read_text()) if row["tracer"] == "ltt")
    assert (round(traced["recorded"], 2), traced["lost"]) == (2, 0)
    drawing = ElementTree.fromstring(run_host(TOP / "bench/plot", saved).check().stdout)
    assert f"{traced['added']:,.0f}" in drawing.itertext()


def test_a_tracer_that_misses_the_work_gets_no_figure():
    result = run_host(sys.executable, "-c", f"""if True:
        import sys
        sys.path.insert(0, {str(COMPARE.parent)!r})
        from rig import figures, machine, tracers, work
        blind = machine.Cell(tracers.Setup("ltt", "fs_open", "memory"), work.GETPPID)
        figures.measure(machine.Machine(), [blind])""")
    assert result.status == 1
    assert "but the work made at least 100000" in result.stderr


@pytest.mark.parametrize("options, complaint", [
    ("--tracers dtrace", "no 'dtrace'; there are: unpatched, ltt,"),
    ("--cpus 2", "--cpus needs --wall"),
    ("--passes 0", "'0' is not a number from 1"),
    ("--kernel 6.12 --tracers lttng", "cannot measure LTTng: it needs --kernel 6.1"),
    ("--tracers libbpf", "cannot measure libbpf: it needs --stock"),
    ("--stock --tracers lttng", "cannot measure LTTng: it needs the patched kernel"),
    ("--stock --tracers bpftrace --events default", "nothing to measure"),
    ("--tracers strace --to memory", "nothing to measure"),
])
def test_bad_options_are_refused(options, complaint):
    result = run_host(COMPARE, *options.split())
    assert result.status != 0
    assert complaint in result.stderr
