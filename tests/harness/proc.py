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


def irq_names(text):
    """The handlers of each device interrupt in /proc/interrupts."""
    # Before them come the controller, and the line with its trigger.
    return {int(row): " ".join(words[2:]).encode().split(b", ")
            for row, (_, words) in counters(text).items()
            if row.isdigit() and words[2:]}
