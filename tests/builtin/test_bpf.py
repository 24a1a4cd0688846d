# SPDX-License-Identifier: GPL-2.0
"""The verifier lets a BPF program follow a tracepoint's pointers without a check."""

import re

from harness import TOP, run_host, target
from harness.ftrace import TRACING
from harness.truth import run_workload

pytestmark = [target.needs_patches("BPF"),
              target.needs(target.arch == "x86_64", "is built without BPF")]

# These make each call succeed, and fail in every way that they know.
WORKLOAD = """
    for program in path_ops file_io fd_ops socket_ops sysv_ops hard_names exec_cases \
                   places socket_ends "uring_ops inline" "uring_ops async"; do
        mkdir "$program"
        (cd "$program"; exec $program >/dev/null)
    done
    lttctl mark "for BPF" 2>/dev/null"""


def pointer_masks():
    """For each tracepoint, a bit for each parameter that is a pointer."""
    lists = [path for path in (TOP / "instrumentation").glob("*.h") if path.name != "all.h"]
    text = "".join(run_host("cpp", "-P", "-DLTT_EVENT(name, a, b, proto, ...)=name proto",
                            "-DLTT_EVENT_FN=LTT_EVENT", path).check().stdout for path in lists)
    return {name: sum(1 << at for at, parameter in enumerate(proto.split(",")) if "*" in parameter)
            for name, proto in re.findall(r"(\w+) TP_PROTO\((.*?)\)", text, re.DOTALL)}


def findings(guest, masks, script):
    points = " ".join(f"{name}:{mask}" for name, mask in masks.items())
    run = run_workload(guest, f"bpf_pointers {points} -- sh -ec '{script}'")
    return {point.name: (point.fired, point.bad) for point in run.truth["tracepoint"]}


def test_no_tracepoint_passes_a_null_or_error_pointer(guest):
    names = guest.check(f"cd {TRACING}/events/ltt; ls -d */ | tr -d /").stdout.split()
    assert findings(guest, pointer_masks(), WORKLOAD) == dict.fromkeys(names, (1, 0))


def test_the_program_would_see_one(guest):
    """The sixth argument of fs_read is its result, which here looks like an error pointer."""
    result = 1 << 5
    assert findings(guest, {"fs_read": result}, "! cat / 2>/dev/null") == {"fs_read": (1, result)}
