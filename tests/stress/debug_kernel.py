# SPDX-License-Identifier: GPL-2.0
"""A guest with a debug kernel, and what that kernel can say of leaks."""

import re

from harness import Guest, Machine
from harness.recording import status

DEBUG = "/sys/kernel/debug"

# These only end a hang: under emulation, the checkers make everything slow.
STEP_SECONDS = 1800
LIFE_SECONDS = 7 * 24 * 3600

ARGUMENTS = [
    "log_buf_len=4M",
    # A busy host can keep a virtual CPU from RCU for longer than the usual limit.
    "rcupdate.rcu_cpu_stall_timeout=120",
    # A sixth of the boot, and the modules are not signed.
    "initcall_blacklist=load_system_certificate_list"]

# A stack whose pages are a session's buffers or its crash index.
SESSION_PAGES = re.compile(
    r"(?: \w*(?:alloc_page|page_from_freelist|new_page|alloc_hook)\S*\n)+ (relay_\w+|publish)\b")


class DebugMachine(Machine):
    def __init__(self, root, options, kmemleak):
        self.kmemleak = kmemleak
        arguments = " ".join(ARGUMENTS + ["kmemleak=on"] * kmemleak)
        super().__init__(root, [*options, "--timeout", LIFE_SECONDS, "--append", arguments],
                         STEP_SECONDS)


class DebugGuest(Guest):
    def __init__(self, machine, cwd):
        super().__init__(machine, cwd)
        if machine.kmemleak:
            self.check(f"echo scan=off >{DEBUG}/kmemleak")

    def check(self, script, timeout=STEP_SECONDS):
        __tracebackhide__ = True
        return super().check(script, timeout)

    def session_pages(self):
        """Who holds whole pages, which kmemleak does not follow. Needs page_owner=on."""
        stacks = self.check(f"cat {DEBUG}/page_owner_stacks/show_stacks").stdout
        return {match[1] for match in map(SESSION_PAGES.match, stacks.split("\n\n")) if match}

    def assert_clean(self):
        """No session is left, nothing has leaked, and no checker has given up."""
        after = status(self)
        assert (after["sessions"], after["memory_used"]) == ([], 0)

        # An object is reported once it is five seconds old and unchanged since the
        # scan before. If kmemleak has turned itself off, the write fails.
        scan = f"cd {DEBUG}; echo scan >kmemleak; sleep 5; echo scan >kmemleak; cat kmemleak"
        found = self.check(f"""
            {scan if self.machine.kmemleak else ""}
            grep -e relay_ -e ltt_ /proc/vmallocinfo || :
            grep -q 'debug_locks: *1' /proc/lockdep_stats || echo lockdep is off
            dmesg | grep -A 40 -e BUG: -e WARNING: -e UBSAN: || :""").stdout
        if found:
            raise AssertionError(found)
