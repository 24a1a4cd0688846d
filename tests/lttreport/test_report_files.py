# SPDX-License-Identifier: GPL-2.0
"""What the reports say of mappings, peers and open files, against what the kernel says."""

import re

from reports import having, report, text


def test_a_file_changed_through_a_mapping_is_written(guest, scratch):
    changed = guest.check("""
        here=$PWD; mkdir /tmp/maps; cd /tmp/maps
        for name in shared validated private read-only anonymous; do echo - >$name; done
        lttctl record -o "$here/trace" -- map_and_store
        grep -l x /tmp/maps/*; rm -r /tmp/maps""").stdout.split()
    assert len(changed) == 2
    assert report("files", scratch / "trace", "--comm", "map_and_store")["written"] == changed


def test_a_socket_has_the_peer_that_the_kernel_gave_it(guest, scratch):
    printed = guest.check("lttctl record -o trace -- peers").stdout
    closes = having(report("log", scratch / "trace", "--comm", "peers")["log"], name="close")
    ports = dict(re.findall(r"socket:\[(\d+)\] \w+(?: at \S+)?(?: to [\d.]+:(\d+))?",
                            " ".join(line["path"] or "" for line in closes)))
    truth = [line.split() for line in printed.splitlines()]
    assert {port for _, _, port in truth} == {"0", "7110", "7111"}
    assert ({name: ports[inode] or "0" for name, inode, _ in truth}
            == {name: port for name, _, port in truth})


def test_a_process_that_slept_throughout_has_its_open_files(guest, scratch):
    pid, *links = guest.check("""
        mkfifo /tmp/quiet
        $(which cat) <>/tmp/quiet 7</etc/passwd >/dev/null 2>&1 &
        until grep -q '^[0-9]* 0x0 ' /proc/$!/syscall; do sleep 0.1; done
        lttctl record -o trace -- true
        echo $!; cd /proc/$!/fd
        for fd in *; do echo $fd $(readlink $fd); done
        kill $!; rm /tmp/quiet""").stdout.splitlines()
    result = report("files", scratch / "trace", "--pid", pid)
    assert result["files"] == [] and "7 /etc/passwd" in links
    assert sorted(f"{row['fd']} {row['path']}" for row in result["open_files"]) == sorted(links)
    assert re.search(rf"{pid} +cat +7 +/etc/passwd$",
                     text("files", scratch / "trace", "--pid", pid), re.M)


def test_open_files_are_those_at_the_end_of_the_window(guest, scratch):
    pid = guest.check("""lttctl record -o trace -- sh -c '
        echo $$; exec 7</etc/passwd; lttctl mark between; exec 7<&- 8</dev/zero'""").stdout.strip()
    trace = scratch / "trace"
    [mark] = having(report("log", trace)["log"], kind="mark")

    then = report("files", trace, "--pid", pid, "--end", f"@{mark['time_ns']}")["open_files"]
    assert [(row["fd"], row["path"]) for row in then if row["fd"] in (7, 8)] == [
        (7, "/etc/passwd")]
    # The shell has exited.
    assert report("files", trace, "--pid", pid)["open_files"] == []
