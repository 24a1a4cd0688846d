# SPDX-License-Identifier: GPL-2.0
"""Flight recorders from the memory of a kernel that panicked."""

import gzip
import os
import random
import struct
from types import SimpleNamespace

import pytest

from forge_core import PAGE, compress, flatten, make_core
from harness import TOP, GuestDied, read_trace, run_host, target
from harness.dumps import make_vmcore, makedumpfile
from harness.recording import (ORDERS, TINY, counting, environment, is_complete, numbers,
                               packets, summary)

# With many sessions, a filter that drops only some kinds of page is likely to hit one.
EXTRA = [f"extra{n}" for n in range(8)]

needs_makedumpfile = target.needs_host("makedumpfile, which reads only x86-64 dumps")


@pytest.fixture(scope="module")
def core(module_boot, module_scratch):
    guest = module_boot("--memory", "384M", "--vmcore", "core")
    guest.check(f"""
        lttctl start streaming -o /tmp/s -e ltt_mark
        lttctl start small -o /tmp/a --flight -e ltt_mark,fs_rmdir \
            --subbuf-size 16k --subbufs 4
        lttctl disable small fs_rmdir
        for name in {" ".join(EXTRA)}; do
            lttctl start $name -o /tmp/$name --flight -e fs_mkdir {TINY}
        done
        lttctl record -o /tmp/ended --flight -e ltt_mark true
        lttctl start full -o /tmp/b --flight
        produce -c 0 busy 6000; produce -c 1 calm 10; mkdir /tmp/witness""")
    vmcoreinfo = guest.run("cat /sys/kernel/vmcoreinfo").stdout
    with pytest.raises(GuestDied, match="Kernel panic"):
        guest.run("echo c >/proc/sysrq-trigger")
    yield SimpleNamespace(
        path=module_scratch / "core", vmcoreinfo=vmcoreinfo, traces=module_scratch / "t",
        result=run_host("lttctl", "recover", "core", "-o", "t", cwd=module_scratch))
    (module_scratch / "core").unlink()


@pytest.fixture(scope="module")
def vmcore(core):
    if not target.config.get("CRASH_DUMP"):
        pytest.skip("this kernel is built without CONFIG_CRASH_DUMP")
    make_vmcore(core.path, core.vmcoreinfo)
    return core.path


def contents(directory):
    return {path.relative_to(directory): path.read_bytes()
            for path in directory.rglob("*") if path.is_file()}


def test_the_last_events_before_a_panic_are_recovered(core, module_scratch):
    """By the host's lttctl, whatever the guest's words, pages and byte order."""
    result, scratch = core.result, module_scratch
    assert not result.check().stderr
    assert {path.name for path in (scratch / "t").iterdir()} == {"small", "full", *EXTRA}
    assert is_complete(scratch / "t/small") and is_complete(scratch / "t/full")

    small = read_trace(scratch / "t/small")
    env = environment(scratch / "t/small")
    assert numbers(small, "busy") == counting(env["overwritten"] + 1, 6000)
    assert numbers(small, "calm") == counting(1, 10)
    assert env["overwritten"] > 0 and env["recovered"] == 1
    assert env["events"] == "ltt_mark"

    full = read_trace(scratch / "t/full")
    assert numbers(full, "busy") == counting(1, 6000)
    assert full.named("fs_open")[-1]["filename"] == b"/proc/sysrq-trigger"
    assert f"/full: {len(full)} events" in result.stdout


@needs_makedumpfile
@pytest.mark.parametrize("options", ["-F -c", "-l", "-E", "-F -E"])
def test_makedumpfile_leaves_the_traces_as_they_were(core, vmcore, scratch, options):
    """Debian's kdump-tools runs it with "-F -c -d 31"."""
    dump = makedumpfile(vmcore, f"{options} -d 31", scratch / "dump")
    assert dump.stat().st_size < vmcore.stat().st_size * 0.9
    result = run_host("lttctl", "recover", dump, "-o", scratch / "t").check()
    dump.unlink()
    assert not result.stderr
    assert contents(scratch / "t") == contents(core.traces)


@needs_makedumpfile
@pytest.mark.parametrize("options", ["-F -l", ""], ids=["flattened", "uncompressed"])
def test_a_dump_that_filled_the_disk_gives_no_complete_trace(vmcore, scratch, options):
    dump = makedumpfile(vmcore, f"{options} -d 31", scratch / "dump")
    os.truncate(dump, dump.stat().st_size - 100)
    result = run_host("lttctl", "recover", dump, "-o", scratch / "t").check()
    dump.unlink()
    assert "cut short" in result.stderr
    traces = list((scratch / "t").iterdir())
    assert traces and not any(map(is_complete, traces))


@needs_makedumpfile
def test_a_part_of_a_split_dump_is_refused(vmcore, scratch):
    run_host("makedumpfile", "--split", "-l", "-d", "31", vmcore, "a", "b", cwd=scratch).check()
    result = run_host("lttctl", "recover", "a", "-o", "t", cwd=scratch)
    assert result.status == 1 and "makedumpfile --reassemble" in result.stderr


def recover(scratch, core, output="t", lttctl="lttctl", **keywords):
    (scratch / "core").write_bytes(core)
    return run_host(lttctl, "recover", "core", "-o", output, cwd=scratch,
                    timeout=60, **keywords)


@pytest.mark.parametrize("wide", [True, False], ids=["ELF64", "ELF32"])
@pytest.mark.parametrize("byte_order", ORDERS)
@pytest.mark.parametrize("page", [PAGE, 16 * PAGE])
def test_the_open_packet_is_closed(scratch, wide, byte_order, page):
    result = recover(scratch, make_core(wide, byte_order, page)).check()
    assert [(p.seq, p.events, p.end, p.packet_bits // 8)
            for p in packets(scratch / "t/cpu0", byte_order)] == [
        (5, 10, 600, 9000), (6, 10, 700, 200), (7, 3, 777, 5000)]
    assert summary(result.stdout).overwritten == 40
    assert is_complete(scratch / "t")


def test_the_elf_header_may_have_the_other_byte_order(scratch):
    """As in QEMU's dumps of ppc64le."""
    recover(scratch, make_core(elf_order="big")).check()
    assert [p.seq for p in packets(scratch / "t/cpu0", "little")] == [5, 6, 7]


@pytest.mark.parametrize("wide", [True, False], ids=["64", "32"])
@pytest.mark.parametrize("byte_order", ORDERS)
def test_a_compressed_dump_may_be_of_another_machine(scratch, wide, byte_order):
    dump = flatten(compress(make_core(wide, byte_order), wide, byte_order))
    assert not recover(scratch, dump).check().stderr
    assert [p.seq for p in packets(scratch / "t/cpu0", byte_order)] == [5, 6, 7]
    assert is_complete(scratch / "t")


def test_a_page_that_does_not_decompress_costs_only_its_packet(scratch):
    """The last page of memory has the header of packet 7."""
    result = recover(scratch, compress(make_core())[:-4] + b"oops").check()
    assert "4 KiB of memory is unreadable" in result.stderr
    assert [p.seq for p in packets(scratch / "t/cpu0", "little")] == [5, 6]
    assert not is_complete(scratch / "t")


def test_the_count_of_segments_may_be_in_a_section(scratch):
    """As in "makedumpfile -E" dumps with 65,535 segments or more."""
    core = make_core()
    struct.pack_into("<Q", core, 40, 1024)
    struct.pack_into("<H", core, 56, 0xffff)
    struct.pack_into("<I", core, 1024 + 44, 1)
    recover(scratch, core).check()
    assert is_complete(scratch / "t")


def test_a_flattened_dump_needs_a_temporary_directory_and_leaves_it_empty(scratch):
    dump, env = flatten(make_core()), {"TMPDIR": str(scratch / "tmp")}
    refused = recover(scratch, dump, env=env)
    assert refused.status == 1 and "set TMPDIR" in refused.stderr
    (scratch / "tmp").mkdir()
    recover(scratch, dump, env=env).check()
    assert is_complete(scratch / "t") and not list((scratch / "tmp").iterdir())


def test_a_static_lttctl_reads_elf_cores_and_explains_the_rest(scratch):
    run_host("make", "-s", "-j2", "-C", TOP / "tools/lttctl", f"BUILD={scratch}",
             "CFLAGS=-Werror", "LDFLAGS=-static").check()
    static = scratch / "bin/lttctl"
    refused = recover(scratch, flatten(compress(make_core())), lttctl=static)
    assert refused.status == 1 and "built without libkdumpfile" in refused.stderr
    recover(scratch, flatten(make_core(byte_order="big")), lttctl=static).check()
    assert [p.seq for p in packets(scratch / "t/cpu0", "big")] == [5, 6, 7]


def test_libkdumpfile_is_needed_only_for_a_compressed_dump(scratch):
    (scratch / "libkdumpfile.so.10").write_text("not a library")
    env = {"LD_LIBRARY_PATH": str(scratch)}
    refused = recover(scratch, compress(make_core()), env=env)
    assert refused.status == 1 and "libkdumpfile, which did not load" in refused.stderr
    recover(scratch, make_core(), env=env).check()


def test_a_core_that_is_cut_short_gives_an_incomplete_trace(scratch):
    result = recover(scratch, make_core()[:-PAGE])
    assert "cut short" in result.stderr and "incomplete" in result.stderr
    assert [p.seq for p in packets(scratch / "t/cpu0")] == [5, 6]
    assert not is_complete(scratch / "t")


@pytest.mark.parametrize("core, message", [
    (b"", "not an ELF core"),
    (b"KDUMP   " * 20, "libkdumpfile: "),
    (b"makedumpfile" + bytes(PAGE), "unknown version"),
    (flatten(b""), "not an ELF core"),
    (flatten(make_core())[:PAGE], "cut off before its headers"),
    (flatten(b"")[:PAGE] + struct.pack(">2Q", 1 << 50, 1) + b"x", "damaged at byte 4096"),
    (gzip.compress(make_core()), "run 'gzip -d'"),
    (make_core()[:16] + b"\2" + make_core()[17:], "not a core file"),
    (make_core()[:100], "damaged or cut off"),
    (make_core().replace(b"ltt crash", b"---------"), "no flight recorder"),
], ids=["empty", "kdump", "flat version", "flat empty", "flat cut", "flat offset", "gzip",
        "program", "headless", "no session"])
def test_a_useless_file_is_explained(scratch, core, message):
    result = recover(scratch, core)
    assert result.status == 1 and message in result.stderr
    assert not (scratch / "t").exists()


@pytest.mark.parametrize("byte_order", ORDERS)
def test_a_damaged_core_gives_whole_packets_or_an_error(scratch, byte_order):
    generator = random.Random(1)
    headers = [(0, 120), (PAGE, 112), (2 * PAGE, 200), (4 * PAGE, 24),
               *((page * PAGE, 64) for page in (8, 12, 16))]
    statuses = set()
    for attempt in range(150):
        core = make_core(byte_order=byte_order)
        for start, size in generator.choices(headers, k=2):
            core[start + generator.randrange(size)] = generator.choice(
                [0, 1, 0x7f, 0x80, 0xff])
        statuses.add(recover(scratch, core, f"t{attempt}").status)
        for stream in scratch.glob(f"t{attempt}/**/cpu*"):
            assert packets(stream, byte_order)
    assert statuses == {0, 1}
