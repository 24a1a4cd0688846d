# SPDX-License-Identifier: GPL-2.0
"""io_uring gives the syscalls' events, from threads of the owning process."""

import pytest

from harness import target
from harness.checks import covers
from harness.truth import SEMANTIC, record

MODES = ["inline", "async", "sqpoll"]
recent = target.needs(target.version >= (6, 12), "lacks this operation")


@pytest.fixture(scope="module")
def runs(module_guest):
    return {mode: record(module_guest, f"uring_ops {mode}") for mode in MODES}


@pytest.mark.parametrize("topic", [
    "open", "paths", "sockets", "direct", "bad_slot",
    *(pytest.param(topic, marks=recent)
      for topic in ("ftruncate", "listen", "install"))])
@pytest.mark.parametrize("mode", MODES)
def test_operations_give_the_same_events_as_syscalls(runs, mode, topic):
    runs[mode].check(topic)


@pytest.mark.parametrize("mode", MODES)
@covers("fs_uring_read", "fs_uring_write")
def test_reads_and_writes_show_file_and_bytes(runs, mode):
    runs[mode].check("io")


@recent
def test_a_multishot_read_shows_each_completion(runs):
    runs["inline"].check("multishot")


@pytest.mark.parametrize("mode", ["async", "sqpoll"])
def test_the_kernels_threads_belong_to_the_process(runs, mode):
    run = runs[mode]
    for step in run.truth.steps("open"):
        tids = {event.tid for event in run.during(step)
                if event.name.startswith(SEMANTIC)}
        assert tids & (run.threads_of(step.pid) - {step.tid})
    assert {fork["kernel_thread"] for fork in run.forks
            if fork["child_pid"] == step.pid != fork["child_tid"]} == {1}
