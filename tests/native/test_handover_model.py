# SPDX-License-Identifier: GPL-2.0
"""The hand-over between writer, consumer and snapshot, as spin sees it."""

import re

import pytest

from harness import TOP, run_host

MODEL = TOP / "tests/model/handover.pml"

TORN = "assertion violated .*copied"
ASLEEP = r"assertion violated \(stored\[\d\]==stored\[\d\]\)"

# In which mode each safeguard is needed, and what goes wrong without it.
SAFEGUARDS = [
    ("discard", "close", TORN),
    ("discard", "produced", TORN),
    ("discard", "read_oldest", TORN),
    ("discard", "subbuf_start", TORN),
    ("discard", "relay_switch", ASLEEP),
    ("discard", "poll", ASLEEP),
    ("flight", "close", TORN),
    ("flight", "produced", TORN),
    ("flight", "begin_packet", TORN),
    ("flight", "overwritten", TORN),
    ("flight", "check_header", TORN),
    ("flight", "check_events", TORN),
]


@pytest.fixture(scope="module")
def verify(module_scratch):
    run_host("spin", "-a", MODEL, cwd=module_scratch).check()
    run_host("gcc", "-O1", "-w", "-DSAFETY", "-o", "pan", "pan.c",
             cwd=module_scratch).check()

    def run(*settings):
        return run_host("./pan", "-n", "-w20", cwd=module_scratch,
                        env=dict.fromkeys(settings, "1")).check().stdout

    return run


@pytest.mark.parametrize("mode", ["discard", "flight"])
def test_no_packet_is_torn_and_no_wakeup_missed(verify, mode):
    report = verify(mode)
    assert "errors: 0" in report
    assert not re.search("too small|not completed|out of memory", report)


@pytest.mark.parametrize("mode, safeguard, fault", SAFEGUARDS,
                         ids=[f"{m}-{s}" for m, s, _ in SAFEGUARDS])
def test_each_safeguard_is_needed(verify, mode, safeguard, fault):
    assert re.search(fault, verify(mode, f"no_{safeguard}"))


def test_no_safeguard_is_left_untried():
    assert (set(re.findall(r"unless_left_out\(no_(\w+)", MODEL.read_text()))
            == {safeguard for _, safeguard, _ in SAFEGUARDS})
