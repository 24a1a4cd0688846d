# SPDX-License-Identifier: GPL-2.0
"""Threads call /dev/ltt at random. The program checks what comes back."""

from collections import Counter, defaultdict

from debug_kernel import STEP_SECONDS

# What a call may fail with, by the uapi header.
ON_SESSION = "ENXIO EFAULT "
ERRORS = {
    "INFO": "EFAULT",
    "EVENT_INFO": "EFAULT ENOENT",
    "SYSCALL_INFO": "EFAULT ENOENT",
    "MARK": "EFAULT EINVAL",
    "CREATE": "EFAULT EINVAL EBUSY E2BIG",
    "ADOPT": "EBUSY ENOENT",
    "ADD_RULE": ON_SESSION + "EINVAL EBUSY ESRCH EBADF ENOENT ENOSPC",
    "SET_EVENTS": ON_SESSION + "EINVAL",
    "GET_EVENTS": ON_SESSION,
    "START": "ENXIO EINVAL EALREADY",
    "STOP": "ENXIO EINVAL EALREADY",
    "FLUSH": "ENXIO EINVAL",
    "READ": ON_SESSION + "EINVAL ENOSPC EAGAIN ESTALE",
    "METADATA": ON_SESSION + "ENODATA ENOSPC",
    "DUMP": "ENXIO ENODATA EBADF EINVAL EAGAIN",
    "STATS": ON_SESSION + "EINVAL",
    "TRIGGER": ON_SESSION + "EAGAIN",
    "PEEK": ON_SESSION + "EINVAL EAGAIN",
    "SAVE": ON_SESSION + "EINVAL EAGAIN EBADF ESPIPE EFBIG",
    "unknown": "ENOTTY",
    "close": "", "fork": "", "poll": "",
    "recorder": "EINVAL E2BIG",
    "epoll": "EEXIST ENOENT",
    "read": "EINVAL", "write": "EINVAL", "splice": "EINVAL", "mmap": "EINVAL EACCES",
}
NEVER_SUCCEED = {"ADOPT", "unknown", "read", "write", "splice"}

# How far a run gets depends on the host, so a slow one is given more of them.
RUNS_MAX = 20


def test_random_requests_get_documented_answers(poisoned, seed, seconds, record_property):
    results = defaultdict(Counter)
    length = max(round(seconds / 10), 10)

    def unreached():
        return [call for call in ERRORS
                if not results[call] or not (results[call]["ok"] or call in NEVER_SUCCEED)]

    for run in range(RUNS_MAX):
        # Every other run has one CPU, where no IPI waits for the host and far more gets done.
        table = poisoned.check(f"""
            echo {int(run % 2 == 0)} >/sys/devices/system/cpu/cpu1/online
            random_requests {seed + run} {length}""", length + STEP_SECONDS)
        for call, result, count in map(str.split, table.stdout.splitlines()):
            results[call][result] += int(count)
        if run and not unreached():
            break

    record_property("calls", sum(counts.total() for counts in results.values()))
    for call in ERRORS:
        record_property(call, ", ".join(f"{count} {result}"
                                        for result, count in results[call].most_common()))
    for call, counts in results.items():
        allowed = ERRORS[call].split() + ["ok"] * (call not in NEVER_SUCCEED)
        assert set(counts) <= set(allowed), call
    assert unreached() == []
    assert poisoned.session_pages() == set()
    poisoned.assert_clean()
