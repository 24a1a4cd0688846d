# SPDX-License-Identifier: GPL-2.0
"""ftrace's text output."""

import re

TRACING = "/sys/kernel/tracing"
LINE = re.compile(rb"^.{1,16}-(\d+) +\[\d+\] \S+ +[\d.]+: (\w+): (.*)$", re.M)


def read_ftrace(path):
    """A copy of the file "trace" as (tid, name, text of the fields)."""
    text = path.read_bytes()
    kept, written = re.search(rb"entries-written: (\d+)/(\d+)", text).groups()
    assert kept == written, "ftrace's buffer was too small"
    return [(int(tid), name.decode(), fields)
            for tid, name, fields in LINE.findall(text)]
