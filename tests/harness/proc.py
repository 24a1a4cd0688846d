# SPDX-License-Identifier: GPL-2.0
"""The text of files in the guest's /proc."""


def counters(text):
    """/proc/interrupts or softirqs as {row: (count per CPU, other words)}."""
    head, *lines = text.decode().splitlines()
    cpus = len(head.split())
    rows = (line.split() for line in lines)
    return {row[0].rstrip(":"): ([int(word) for word in row[1:1 + cpus]],
                                 row[1 + cpus:])
            for row in rows if len(row) > cpus}
