# SPDX-License-Identifier: GPL-2.0
"""What tests import. docs/writing-a-test.md describes it."""

from .guest import Guest, GuestDied, Machine
from .host import BIN, TOP, Result, debian_package, run_host
from .target import target
from .trace import Event, Trace, read_trace

__all__ = ["BIN", "TOP", "Event", "Guest", "GuestDied", "Machine", "Result",
           "Trace", "debian_package", "read_trace", "run_host", "target"]
