# SPDX-License-Identifier: GPL-2.0
"""Each report of one real run, against what the program did."""

import re
from collections import Counter

import pytest

from harness import read_trace, target
from ports import port
from reports import assert_adds_up, having, one, report, text

HERE = "/tmp/errands"
# As in JSON, where a byte that is not UTF-8 is spelt out.
HOSTILE = f'{HERE}/a"b\\c\n\033[31m<img src=x onerror=alert(1)>\\xff\u202e.'


@pytest.fixture(scope="module")
def files(errands):
    return report("files", errands.trace, "--pid", errands.pid)


@pytest.fixture(scope="module")
def processes(errands):
    return report("procs", errands.trace)["processes"]


def test_times_add_up_to_each_life(errands):
    result = report("time", errands.trace)
    assert_adds_up(result)
    events = read_trace(errands.trace)
    born, = [e for e in events.named("sched_process_fork")
             if e["child_tid"] == errands.waker]
    died, = [e for e in events.named("sched_switch")
             if e["prev_tid"] == errands.waker
             and e["prev_state"].label == "dead"]
    waker = one(result["threads"], tid=errands.waker)
    assert (waker["begin_ns"], waker["end_ns"]) == (born.time, died.time)
    assert waker["blocked_ns"] > 190e6 and waker["unknown_ns"] == 0

    cat = one(result["threads"], tid=errands.cat)
    assert cat["comm"] == "cat" and cat["on_cpu_ns"] == 0
    assert cat["blocked_ns"] > 0.9 * (result["end_ns"] - result["begin_ns"])


def test_info_counts_what_babeltrace2_prints(errands):
    info = report("info", errands.trace)
    events = read_trace(errands.trace)
    assert (info["events"], info["lost"], info["complete"],
            info["notes"]) == (len(events), 0, True, [])
    assert ({row["name"]: row["count"] for row in info["event_counts"]}
            == Counter(event.name for event in events))


def test_bytes_are_counted_once_for_each_file(files):
    def moved(path):
        row = one(files["files"], path=path)
        return (row["reads"], row["read_bytes"], row["writes"],
                row["written_bytes"])

    assert moved(f"{HERE}/dir/data") == (2, 1000, 3, 3000)
    assert moved(f"{HERE}/copy") == (0, 0, 1, 300)
    assert moved(f"{HERE}/ring") == (0, 0, 1, 123)
    assert moved(HOSTILE) == (0, 0, 1, 5)
    assert one(files["files"], path=f"{HERE}/dir/data")["elapsed_ns"] > 0


def test_bytes_are_counted_once_for_each_socket(files):
    sockets = {re.sub(r"\d+", "N", row["path"].replace("127.0.0.1:7002", "A")):
               (row["read_bytes"], row["written_bytes"])
               for row in files["files"] if "7002" in row["path"]}
    assert sockets == {"socket:[N] tcp at N.N.N.N:N to A": (0, 111),
                       "socket:[N] tcp at A to N.N.N.N:N": (111, 0)}


def test_sets_of_files_have_true_paths(files):
    def here(key):
        return {path.removeprefix(HERE + "/") for path in files[key]
                if path.startswith(HERE) and path != HOSTILE}

    assert here("read") == {"dir", "dir/data"}
    assert here("written") == {"dir", "dir/data", "dir/sub", "link", "copy",
                               "moved", "renamed", "ring"}
    assert here("removed") == {"copy", "moved", "dir"}
    assert here("not_found") == {"link/../absent", "dir/missing",
                                 "renamed/gone", "flagged"}


def test_the_log_reads_like_strace(errands):
    log = text("log", errands.trace, "--pid", errands.pid)
    log = re.sub(r"\b\d+<", "FD<", log.replace(HERE, "~"))
    # Which calls libc makes differs from one architecture to another.
    log = re.sub(r"\b(sendfile|mmap)(64|2)\(", r"\1(", log)
    log = re.sub(r"\bf?(access|rename|symlink)(at2?)?\(", r"\1(", log)
    log = log.replace("socketcall(socket, ", "socket(").replace("AT_FDCWD, ", "")
    log = log.replace("|O_LARGEFILE", "")
    log = re.sub(r"(, |\()0x[0-9a-f]{4,}\b", r"\1POINTER", log)
    for line in [
            'openat(FD<~/dir>, "data"<~/dir/data>, O_WRONLY|O_CREAT, 0640) = FD<~/dir/data> <',
            "write(FD<~/dir/data>, POINTER, 1000) = 1000 <",
            '<~/link/../data>, O_RDONLY|O_CLOEXEC) = FD<~/dir/data> <',
            '<~/link/../absent>, R_OK) = -1 ENOENT <',
            "sendfile(FD<~/copy>, FD<~/dir/data>, ",
            'rename("copy"<~/copy>, "moved"<~/moved>',
            'symlink("dir/sub", "link"<~/link>) = 0 <',
            "socket(AF_INET, SOCK_STREAM, 0) = FD<socket:[",
            ', {AF_INET, "127.0.0.1:7002"}',
            ", MSG_PEEK|MSG_WAITALL",
            f"kill({errands.victim}, SIGTERM) = 0 <",
            '<~/flagged>, O_RDONLY|O_DIRECT|O_DIRECTORY|O_NOFOLLOW',
            # Where the kernel does not describe the call, the line has only what its event has.
            f"mmap({'NULL, ' * (target.arch not in ('arm', 's390x'))}12345, PROT_READ, "
            f"MAP_PRIVATE|MAP_ANONYMOUS|MAP_LOCKED|MAP_NORESERVE, -1, 0) = {errands.mapped:#x} <",
            f"{'i386:' * (port.abi == 'x86_64')}getpid() = {errands.pid} <",
            "exit_group(0) = ?\n",
            "+++ exited with 0 +++\n"]:
        assert line in log


def test_the_log_of_failures_and_the_raw_log(errands):
    def log(*options):
        return report("log", errands.trace, "--comm", "errands",
                      *options)["log"]

    failed = log("--failed")
    assert failed == [line for line in log() if line["error"]]
    assert one(failed, path=f"{HERE}/dir/missing")["ret"] == -2
    assert ('} fs_open{fd=-2, filename="../missing", dirfd=-100, '
            f'flags={errands.largefile:#x}, mode=0, dev=0, ino=0}}) = -2 <'
            in text("log", errands.trace, "--raw"))


def test_the_calls_used_are_listed_by_abi(errands):
    used = report("syscalls", errands.trace, "--comm", "errands")["used"]
    assert {"execve", "read", "exit_group"} < set(
        one(used, abi=port.abi)["syscalls"])
    if target.arch == "x86_64":
        assert one(used, abi="i386")["syscalls"] == ["getpid"]
        assert re.search(r"^i386 +getpid$",
                         text("syscalls", errands.trace, "--used"), re.M)
    else:
        assert len(used) == 1


def test_a_fatal_signal_has_its_sender(errands, processes):
    victim = one(processes, pid=errands.victim)
    assert (victim["signal"], victim["sender_pid"], victim["exit_code"]) == (
        "SIGTERM", errands.pid, None)
    assert one(processes, pid=errands.crasher)["status"].startswith(
        "SIGSEGV from the kernel")


def test_an_exec_from_a_second_thread_is_one_process(errands, processes):
    execer = one(processes, pid=errands.execer)
    assert (execer["argv"], execer["exit_code"], execer["threads"]) == (
        ["errands", "second thread", ""], 7, 2)
    assert execer["parent_id"] == one(processes, pid=errands.pid)["id"]
    log = report("log", errands.trace, "--pid", errands.execer)["log"]
    assert one(log, name="execve")["outcome"] == "returned"
    assert re.search(r'exit 7 +errands "second thread" ""$',
                     text("procs", errands.trace), re.M)


def test_a_reused_pid_is_a_new_process(errands, processes):
    assert errands.first == errands.second
    assert [p["exit_code"] for p in having(processes, pid=errands.first)] == [
        1, 2]
    assert len(having(report("time", errands.trace)["threads"],
                      tid=errands.first)) == 2


def test_a_stall_has_its_file_and_its_waker(errands):
    stalls = report("stalls", errands.trace, "--comm", "errands", "--comm=cat")
    read = one(stalls["slowest"], path=f"pipe:[{errands.pipe}]", name="read")
    assert read["waker_tid"] == errands.waker and read["blocked_ns"] > 190e6
    assert read["elapsed_ns"] == (read["on_cpu_ns"] + read["runnable_ns"]
                                  + read["blocked_ns"])
    sleep = having(stalls["waits"], tid=errands.waker,
                   name="clock_nanosleep")[0]
    assert (sleep["waker"], sleep["waker_tid"]) == (port.timer, None)
    assert one(stalls["blocked"], tid=errands.cat)["name"] == "read"


def test_the_slowest_calls_are_the_slowest_of_the_log(errands):
    pid = "--pid", errands.waker
    lengths = [line["elapsed_ns"] or 0
               for line in report("log", errands.trace, *pid)["log"]]
    stalls = report("stalls", errands.trace, *pid, "--top", 0)
    slowest, waits = ([row["elapsed_ns"] for row in having(stalls[table], entry_seen=True)
                       if row["ret"] is not None] for table in ("slowest", "waits"))
    assert waits and slowest == sorted(slowest, reverse=True)
    slowest = sorted(slowest + waits, reverse=True)
    assert len(slowest) >= 3
    assert slowest == sorted(lengths, reverse=True)[:len(slowest)]


@pytest.mark.parametrize("command", ["time", "log", "files", "procs"])
def test_hostile_names_stay_text_on_a_terminal(errands, command):
    output = text(command, errands.trace)
    assert output.replace("\n", "").isprintable()
    assert (r'a"b\\c\n\x1b[31m<img src=x onerror=alert(1)>\xff\xe2\x80\xae.'
            if command == "files" else r'</script>\x1b"\xfe') in output
