# SPDX-License-Identifier: GPL-2.0
"""The log and strace watch the same run. Every argument that the log prints must agree."""

import codecs
import collections
import re

import pytest

from harness import target
from harness.truth import record
from ports import strace_log
from reports import report

EVERYDAY = ("mkdir -p a/b; seq 500 | sort -r >a/b/list; cp -a a c; ln -s c d; mv d e; "
            "find . -name list | xargs grep -c 7 >counts; tar cf - a | gzip >a.tgz; "
            "ls -l c/b /absent >listing 2>&1; flock counts sync counts; chmod -R go= c; rm -r c; "
            "sleep 9 & kill $!; wait")
STRESSORS = "fcntl futex mremap rename sendfile splice"
WORKLOADS = {
    "everyday": f"sh -c '{EVERYDAY}'",
    "own": "sh -c 'for p in socket_ends places file_io; do $p >/dev/null; done'",
    "constants": "every_constant",
    "stress-ng": "stress-ng -q --mremap-bytes 64K "
                 + " ".join(f"--{name} 1 --{name}-ops 1" for name in STRESSORS.split()),
}
STYLES = {"raw": "-e raw=all", "decoded": "-y -s 4096"}
EVENTS = "--events 'kernel_arch_*,syscall_registers,fs_*,net_*,mm_*,sched_*,task_*,statedump_*'"

CALL = re.compile(r"(\w+)\((.*?)(?: <unfinished \.\.\.>)?\) += (?!.*\) += )")
TOKEN = re.compile(r'"(?:\\.|[^"\\])*"|<[^<>]*(?:<[^<>]*>)?>|/\*.*?\*/|.')
NUMBER = re.compile(r"-?(0x[0-9a-f]+|\d+)")
# strace reorders or merges the arguments of these.
REARRANGED = re.compile(r"clone|p(read|write)v2?|_llseek|(rt_)?sigreturn|restart_syscall")
SYNONYMS = {
    "FASYNC": "O_ASYNC", "__O_TMPFILE": "", "__O_SYNC": "", "AT_STATX_SYNC_AS_STAT": "",
    "MAP_FILE": "", "IPV6_JOIN_GROUP": "IPV6_ADD_MEMBERSHIP",
    "IPV6_LEAVE_GROUP": "IPV6_DROP_MEMBERSHIP", "SO_GET_FILTER": "SO_ATTACH_FILTER",
    "TIOCINQ": "FIONREAD", "SIOCINQ": "FIONREAD", "SIOCOUTQ": "TIOCOUTQ",
    "SO_DETACH_BPF": "SO_DETACH_FILTER",
}


def split_arguments(text):
    arguments, depth = [""], 0
    for token in TOKEN.findall(text):
        depth += (token in "([{") - (token in ")]}")
        if token == "," and not depth:
            arguments.append("")
        elif not token.startswith("/*"):
            arguments[-1] += token
    return [argument.strip() for argument in arguments if argument.strip()]


def number_in(text):
    if text == "NULL":
        return 0
    if not NUMBER.fullmatch(text):
        return None
    return int(text, 8 if re.fullmatch(r"0\d+", text) else 0)


def names_in(text):
    text = re.sub(r"\b(FUTEX_\w+)_PRIVATE\b", r"\1|FUTEX_PRIVATE_FLAG", text)
    words = (SYNONYMS.get(word, word) for word in re.split(r"\|| or ", text))
    return {word for word in words if re.fullmatch(r"[A-Z_]\w+", word)}


def unescape(text):
    return codecs.escape_decode(text.encode())[0].decode()


def files_agree(ours, theirs):
    theirs = unescape(theirs).replace(">(deleted)", " (deleted)>")
    number, _, path = theirs.partition("<")
    # /proc does not say that a file is in a mount that is attached nowhere.
    ours = re.sub(r"<<tmpfs \d+:\d+>", "<", ours)
    return ours == f"{number}<{path}" or ours.startswith(f"{number}<{path[:-1]} ")


def compare(ours, theirs):
    """What kind of fact both state, and whether they agree. None if they have none in common."""
    text, number = ours["text"], number_in(theirs)
    if "char" in ours["type"] and "string" in ours:
        return ("string", f'"{ours["string"]}"' == unescape(theirs)) if number is None else None
    if re.match(r"\d+<(?!pid )", text) and "<" in theirs:
        return "file", files_agree(text, theirs)
    if number is not None:
        width = 1 << (16 if "umode_t" in ours["type"] else 32 if number_in(text) is None
                      or -1 << 31 <= ours["value"] < 1 << 32 else 64)
        return "number", (number - ours["value"]) % width == 0
    if re.fullmatch(r"[\w|]+", text) and text != "NULL" and names_in(text):
        theirs = theirs.partition("<")[0]
        partial = any(number_in(word) for word in text.split("|")) or " or " in theirs
        return "name", names_in(text) <= names_in(theirs) if partial else (
            names_in(text) == names_in(theirs))
    return None


def is_described(name):
    """Whether the kernel has a prototype that tells what is in the call's registers."""
    if target.arch == "s390x" and name in ("mmap", "socketcall"):
        return False
    return name != "bpf" or "BPF_SYSCALL" in target.config


def paired_calls(run):
    """Each call in strace's logs, with the log's line for it."""
    lines = collections.defaultdict(list)
    for line in report("log", run.directory / "trace")["log"]:
        if line["kind"] == "call":
            lines[line["tid"]].append(line)
    paths = sorted(run.directory.glob("strace.*"), key=lambda path: int(path.suffix[1:]))
    for path in paths:
        theirs = [match.groups() for line in strace_log(path).splitlines()
                  if (match := CALL.match(line))]
        ours = lines[int(path.suffix[1:])]
        if path == paths[0]:
            # Before its exec, it was strace's own child getting ready.
            ours = ours[[line["name"] for line in ours].index("execve"):]
        if len(ours) == len(theirs) + 1 and ours[-1]["outcome"] != "returned":
            # It was killed as it entered this call, before strace could look.
            ours.pop()
        # strace names the call that a socketcall stands for.
        assert len(ours) == len(theirs), path
        assert [line["name"] for line in ours] == [
            "socketcall" if line["name"] == "socketcall" else name
            for line, (name, _) in zip(ours, theirs)], path
        yield from zip(ours, (split_arguments(text) for _, text in theirs))


@pytest.mark.parametrize("workload, style", [("own", "raw"),
                                             *((name, "decoded") for name in WORKLOADS)])
def test_every_argument_agrees(guest, workload, style):
    if workload == "stress-ng" and target.cross_compile:
        pytest.skip("a foreign guest has no stress-ng")
    run = record(guest, f"strace -ff {STYLES[style]} -o $out/strace {WORKLOADS[workload]}",
                 EVENTS)
    compared, wrong, bare = collections.Counter(), {}, []
    calls = list(paired_calls(run))
    for line, theirs in calls:
        if line["arguments"] is None and is_described(line["name"]):
            bare.append(line["name"])
        if style == "decoded" and REARRANGED.fullmatch(line["name"]):
            continue
        for ours, other in zip(line["arguments"] or [], theirs):
            if style == "raw":
                ours = {**ours, "text": str(ours["value"]),
                        "type": ours["type"].replace("char", "")}
            kind, agrees = compare(ours, other) or (None, True)
            compared[kind] += 1
            if not agrees:
                wrong[line["name"], ours["text"]] = f"{line['name']}: {ours['text']} is {other}"
    assert not wrong, "\n".join(list(wrong.values())[:40])
    # On a 32-bit machine, the calls that take 64-bit values have bare registers.
    assert len(bare) <= len(calls) / (100 if target.word_size == 8 else 10), set(bare)
    assert compared["number"] > len(calls) / 2
    if style == "decoded":
        assert compared["name"] > 100
        assert workload == "constants" or min(compared["file"], compared["string"]) > 20
