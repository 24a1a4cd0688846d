# SPDX-License-Identifier: GPL-2.0
"""Kernel dumps as kdump would write them, from QEMU's dump of an x86-64 guest."""

import struct

from .host import run_host

ELF_HEADER = struct.Struct("<16sHHIQQQIHHHHHH")
SEGMENT = struct.Struct("<IIQQQQQQ")


def make_vmcore(path, vmcoreinfo):
    """Add the note that /proc/vmcore has, and by which makedumpfile filters.

    `vmcoreinfo` is the text of the guest's /sys/kernel/vmcoreinfo.
    """
    address = int(vmcoreinfo.split()[0], 16)
    path.chmod(0o600)
    with open(path, "r+b") as core:
        def read(offset, size):
            core.seek(offset)
            return core.read(size)

        header = list(ELF_HEADER.unpack(read(0, ELF_HEADER.size)))
        notes, *loads = map(list, SEGMENT.iter_unpack(read(header[5], header[10] * SEGMENT.size)))
        [at] = [offset + address - start for _, _, offset, _, start, size, _, _ in loads
                if start <= address < start + size]
        sizes = struct.unpack("<II", read(at, 8))
        text = read(notes[2], notes[5]) + read(at, 12 + sum(size + -size % 4 for size in sizes))
        notes[2], notes[5], notes[6] = core.seek(0, 2), len(text), len(text)
        core.write(text)

        # makedumpfile looks for the segments right after the header. QEMU has sections there.
        header[5:9] = ELF_HEADER.size, 0, 0, ELF_HEADER.size
        header[11:] = 0, 0, 0
        core.seek(0)
        core.write(ELF_HEADER.pack(*header))
        core.writelines(SEGMENT.pack(*segment) for segment in (notes, *loads))


def makedumpfile(core, options, output):
    """With -F, it writes to standard output."""
    place = '>"$1"' if "-F" in options else '"$1"'
    run_host("sh", "-c", f'makedumpfile {options} "$0" {place}', core, output).check()
    return output
