# SPDX-License-Identifier: GPL-2.0
"""What the tests of ltt's live commands share."""

import json

from harness import target

needs_ltt = target.needs_host("ltt")

# "await COMMAND..." tries until it succeeds, for at most two minutes.
SHELL = """
    await() {
        deadline=$(($(date +%s) + 120))
        while [ $(date +%s) -lt $deadline ]; do "$@" && return; sleep 0.1; done
        echo "waited in vain for: $*" >&2; return 1
    }
    no_session() { lttctl status --json | grep -q '"memory_used": *0\\b'; }
    has_session() { ! no_session; }
    # It opens a name that nothing else does, until FILE shows that tracing has begun.
    knock() { cat /knock 2>/dev/null || grep -qs /knock "$1"; }
    export LC_ALL=C.UTF-8
"""


def lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def calls(path):
    return [line for line in lines(path) if line.get("kind") == "call"]
