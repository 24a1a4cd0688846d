# SPDX-License-Identifier: GPL-2.0
"""Directories for KDIR."""

from pathlib import Path

from harness import TOP, run_host


def stock_headers():
    """The release and the headers of Debian's 6.12, which each host's compiler built."""
    stock = Path(run_host(TOP / "scripts/fetch-stock", "6.12").check().stdout.strip())
    release = (stock / "release").read_text().strip()
    return release, stock / f"root/usr/src/linux-headers-{release}"


def fake_headers(directory, options):
    """Just enough of Linux 9.9 for its configuration to be checked."""
    for name, text in {
        "generated/utsrelease.h": '#define UTS_RELEASE "9.9"\n',
        "config/auto.conf": "".join(f"CONFIG_{option}\n" for option in options.split()),
    }.items():
        (directory / "include" / name).parent.mkdir(parents=True)
        (directory / "include" / name).write_text(text)
    return directory
