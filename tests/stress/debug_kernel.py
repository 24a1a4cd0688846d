# SPDX-License-Identifier: GPL-2.0
"""A guest with the debug kernel, and what that kernel can say of leaks."""

import re

from harness import TOP, Guest
from harness.recording import status

DEBUG = "/sys/kernel/debug"

# Functions that take whole pages for a session, which kmemleak does not follow.
PAGE_TAKERS = re.compile(
    r"\A(?: \w*(?:alloc_page|page_from_freelist|new_page|alloc_hook)\S*\n)+"
    r" (relay_\w+|publish)\b")


class DebugKernel(Guest):
    CONFIG = TOP / "build/kernel/6.12-x86_64-debug/config"

    # A busy host can keep a virtual CPU from RCU for longer than the usual limit.
    ARGUMENTS = ("kmemleak=on log_buf_len=4M rcupdate.rcu_expedited=1 "
                 "rcupdate.rcu_cpu_stall_timeout=120")

    def prepare(self):
        self.check(f"echo scan=off >{DEBUG}/kmemleak")

    def session_pages(self):
        """Who holds pages for a session. Needs page_owner=on."""
        stacks = self.check(f"cat {DEBUG}/page_owner_stacks/show_stacks").stdout
        return {match[1] for stack in stacks.split("\n\n")
                if (match := PAGE_TAKERS.match(stack))}

    def assert_clean(self):
        """No session is left, nothing has leaked, and no checker has given up.

        kmemleak reports an object that is five seconds old, and unchanged
        since the scan before. If it has turned itself off, the write fails.
        """
        after = status(self)
        assert (after["sessions"], after["memory_used"]) == ([], 0)
        found = self.check(f"""
            echo scan >{DEBUG}/kmemleak; sleep 5; echo scan >{DEBUG}/kmemleak
            cat {DEBUG}/kmemleak
            grep -e relay_ -e ltt_ /proc/vmallocinfo || :
            grep -q 'debug_locks: *1' /proc/lockdep_stats || echo lockdep is off
            dmesg | grep -A 40 -e BUG: -e WARNING: -e UBSAN: || :
        """, timeout=900).stdout
        if found:
            raise AssertionError(found)
