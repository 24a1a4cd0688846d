# SPDX-License-Identifier: GPL-2.0
"""For tests that run programs/stuck.c."""


def numbers(printed):
    return {name: int(number) for name, number in map(str.split, printed.splitlines())}


def start_and_await(case, sleepers):
    """Shell code that leaves the case in the background, with so many of its threads asleep."""
    return f"""
        stuck {case} >/tmp/stuck.out &
        until [ "$(cat /proc/[0-9]*/task/*/stat 2>/dev/null |
                   grep -cE '\\((stuck|left|right|child)\\) S')" = {sleepers} ]; do sleep 0.1; done
        sleep 0.3; cat /tmp/stuck.out
    """


def with_quota(name, percent):
    """Shell code that makes a cgroup with so much of one CPU."""
    return f"""
        echo +cpu >/sys/fs/cgroup/cgroup.subtree_control
        rmdir /sys/fs/cgroup/{name} 2>/dev/null || :; mkdir /sys/fs/cgroup/{name}
        echo {percent * 1000} 100000 >/sys/fs/cgroup/{name}/cpu.max
    """
