# SPDX-License-Identifier: GPL-2.0
"""What is left on ext4 when the power is cut under running and finished sessions."""

import lzma

import pytest

from harness import read_trace, run_host, target
from harness.recording import SHELL, counting, environment, is_complete, numbers
from harness.stock import stock_cache

pytestmark = target.needs_host("mkfs.ext4")

# In the order in which they load. A kernel may have the first two built in.
MODULES = "crc16", "crc32c_generic", "mbcache", "jbd2", "ext4"


@pytest.fixture(scope="module")
def ext4_guest(module_boot, module_guest, module_scratch):
    if not target.stock:
        return module_guest
    modules = stock_cache() / "modules/kernel"
    guest = module_boot()
    for name in MODULES:
        for path in modules.rglob(f"{name}.ko*"):
            data = path.read_bytes()
            (module_scratch / f"{name}.ko").write_bytes(
                lzma.decompress(data) if path.suffix == ".xz" else data)
            guest.check(f"insmod {name}.ko")
    return guest


@pytest.fixture(scope="module", params=["journal", "nothing"])
def after_the_cut(request, ext4_guest, module_scratch):
    """The file system may write any file first. Here that is the streams of running sessions.

    Without noauto_da_alloc, ext4 would make up for a missing fsync before a rename.
    """
    ext4_guest.check(SHELL + f"""
        here=$PWD; cd $(mktemp -d); mkdir disk
        truncate -s 64M image; mkfs.ext4 -q -b 4096 image
        loop=$(losetup --find --show image)
        mount -o noauto_da_alloc,commit=600 $loop disk
        start() {{ name=$1; shift
            lttctl start $name -o disk/$name -e ltt_mark --flush-interval 20ms "$@"; }}
        start running; start changed; start stopped; start flight --flight
        start rotating --rotate-time 200ms
        produce -c 0 n 100
        await '[ -s disk/running/cpu0 -a -s disk/changed/cpu0 ]'
        for name in running changed; do lttctl pause $name; done
        produce -c 1 -d 5000 more 0 &
        await '[ -e disk/rotating/chunk-000004 ]'; kill $!; wait
        lttctl enable changed fs_mkdir; lttctl snapshot flight; lttctl stop stopped
        sync disk/running/cpu0 disk/changed/cpu0 disk/rotating/*/cpu[01]
        power_cut disk {request.param}
        for name in running changed flight rotating; do lttctl stop --force $name || :; done
        umount disk; mount $loop disk; cp -r disk $here/{request.param}
        umount disk; losetup --detach $loop""")
    ext4_guest.reset()
    return module_scratch / request.param


@pytest.mark.parametrize("name", ["stopped", "flight/snapshot-1"])
def test_what_a_command_had_finished_is_whole(after_the_cut, name):
    assert is_complete(after_the_cut / name)
    assert numbers(read_trace(after_the_cut / name), "n") == counting(1, 100)


@pytest.mark.parametrize("name", ["running", "changed"])
def test_a_session_that_had_not_ended_opens(after_the_cut, name):
    assert not is_complete(after_the_cut / name)
    assert numbers(read_trace(after_the_cut / name), "n") == counting(1, 100)


def test_chunks_keep_their_metadata_and_can_be_repaired(after_the_cut, scratch):
    *finished, _, _ = sorted((after_the_cut / "rotating").iterdir())
    assert len(finished) >= 2
    assert all(environment(chunk)["complete"] for chunk in finished)
    run_host("lttreport", "repair", after_the_cut / "rotating", "-o", scratch / "new").check()
    assert numbers(read_trace(scratch / "new"), "n") == counting(1, 100)
