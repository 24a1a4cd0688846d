# SPDX-License-Identifier: GPL-2.0
"""The same tracepoints through ftrace, alone and while ltt records."""

import json
import re
import socket

import pytest

from harness import target
from harness.ftrace import TRACING, read_ftrace
from harness.truth import record, run_workload

pytestmark = target.needs_patches("ftrace")

EVENTS = f"{TRACING}/events/ltt"
# ftrace shows argv as one string.
ARGV_PARTS = ("argv_truncated", "argv_length")
TEXT_MAX = 1919
WORKLOAD = f"""
    : >{TRACING}/trace
    echo 1 >{EVENTS}/enable
    for program in path_ops file_io fd_ops socket_ops sysv_ops places socket_ends \
                   'uring_ops inline'; do
        mkdir "$program"
        (cd "$program"; exec $program)
    done
    long_rename >/dev/null
    lttctl mark 'for ftrace'
    echo 0 >{EVENTS}/enable"""
COLLECT = f"cat {TRACING}/trace >$out/ftrace; : >{TRACING}/trace"


@pytest.fixture(scope="module")
def formats(module_guest):
    """For each event, its fields as {name: (size, signed)}."""
    text = module_guest.check(f"cat {EVENTS}/*/format").stdout
    pattern = r"field:.* (\w+);\toffset:\d+;\tsize:(\d+);\tsigned:(\d)"
    return {part.split()[0]: {name: (int(size), signed == "1") for
                              name, size, signed in re.findall(pattern, part)
                              if not name.startswith("common_")}
            for part in re.split("^name: ", text, flags=re.M)[1:]}


@pytest.fixture(scope="module")
def runs(module_guest):
    return {"alone": run_workload(module_guest, f"{WORKLOAD}; {COLLECT}"),
            "beside_ltt": record(module_guest, WORKLOAD, after=COLLECT)}


@pytest.fixture(scope="module", params=["alone", "beside_ltt"])
def run(runs, request):
    run = runs[request.param]
    run.ftrace = read_ftrace(run.directory / "ftrace")
    return run


def agrees(text, names, wanted):
    pattern = " ".join(f"{name}=(.*)" for name in names).encode()
    for name, shown in zip(names, re.fullmatch(pattern, text).groups()):
        value = wanted[name]
        if isinstance(value, str):
            value = getattr(socket, value)
        if isinstance(value, int):
            shown = int(shown, 8 if re.fullmatch(rb"0\d+", shown) else 0)
        if shown != value:
            return False
    return True


def test_the_fields_are_those_of_lttctl_list(module_guest, formats):
    listing = json.loads(module_guest.check("lttctl list --json").stdout)
    listed = {event["name"]: event["fields"] for event in listing["events"]}
    assert formats
    for name, shown in formats.items():
        fields = [field for field in listed[name]
                  if field["name"] not in ARGV_PARTS]
        assert list(shown) == [field["name"] for field in fields], name
        for field in fields:
            if number := re.fullmatch(r"([su])(\d+)", field["type"]):
                assert shown[field["name"]] == (int(number[2]) // 8,
                                                number[1] == "s"), name


def test_every_event_fires(run, formats):
    assert {name for _, name, _ in run.ftrace} == set(formats)


def test_ftrace_shows_what_the_programs_did(run, formats):
    remaining = iter(run.ftrace)
    for step in run.truth["step"]:
        for wanted, fields in step.expected:
            # These come from tracepoints that the kernel had already.
            if wanted in ("net_send", "net_recv", "net_connect_result"):
                continue
            assert any(name == wanted and agrees(text, formats[name], fields)
                       for _, name, text in remaining), (wanted, fields)


def test_argv_is_joined_and_long_names_are_cut(run):
    texts = [text for _, _, text in run.ftrace]
    assert any(text.endswith(b" argc=2 argv=uring_ops inline")
               for text in texts)
    cut = b"0" * TEXT_MAX
    assert any(b"old_name=%s " % cut in text and b"new_name=%s " % cut in text
               for text in texts)
    assert b"text=for ftrace" in texts


def test_ltt_records_as_usual_beside_ftrace(runs):
    for topic in "open", "write", "dup", "ipv4", "sysv":
        runs["beside_ltt"].check(topic)
