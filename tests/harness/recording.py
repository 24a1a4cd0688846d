# SPDX-License-Identifier: GPL-2.0
"""For tests of the recorder: a trace's files, and what lttctl says of them."""

import json
import re
import struct
from collections import namedtuple

from .target import target

# A packet's header; this goes after one of ORDERS.
HEADER = "4I4Q3Ii"
HEADER_SIZE = struct.calcsize("<" + HEADER)
ORDERS = {"little": "<", "big": ">"}
MAGIC = 0xc1fc1fc1
Packet = namedtuple("Packet", "magic stream_id instance events begin end "
                    "discarded seq content_bits packet_bits cpu tid")

SUMMARY = re.compile(r"^(.*): (\d+) events?, (\d+) bytes.*, (\d+) lost"
                     r"(?:, (\d+) overwritten)?$", re.MULTILINE)
Summary = namedtuple("Summary", "path events bytes lost overwritten")

TINY = "--subbuf-size 16k --subbufs 2"

# Functions for the guest's scripts.
SHELL = r"""
await() {
    for _ in $(seq 600); do eval "$1" && return; sleep 0.05; done
    echo "waited in vain for: $1" >&2; return 1
}
await_end() {
    await '! grep -Eqs "^[0-9]+ .(lttctl|ltt-guard). [DRS]" /proc/[0-9]*/stat'
}
stat_field() { cut -d ' ' -f "$2" "/proc/$1/stat"; }
parent_of() { stat_field "$1" 4; }
session_of() { stat_field "$1" 6; }
daemon_of() { lttctl status "$@" | sed -n '1s/.*daemon //p'; }
"""


def as_user(uid):
    """A command's prefix. Busybox's shell would take its own, lesser setpriv."""
    return f"$(which setpriv) --reuid {uid} --regid {uid} --clear-groups"


def packets(path, byte_order=None):
    """The headers in a stream file, which must hold whole packets only."""
    data = path.read_bytes()
    layout = ORDERS[byte_order or target.byte_order] + HEADER
    headers = []
    offset = 0
    while offset < len(data):
        header = Packet(*struct.unpack_from(layout, data, offset))
        assert header.magic == MAGIC and header.packet_bits >= 8 * HEADER_SIZE
        headers.append(header)
        offset += header.packet_bits // 8
    assert offset == len(data), f"{path} ends in a torn packet"
    return headers


def stream_files(directory):
    return sorted([*directory.glob("cpu*"), *directory.glob("state")])


def environment(directory):
    block = (directory / "metadata").read_text().rpartition("\nenv {")[2]
    return {key: json.loads(value)
            for key, value in re.findall(r"(\w+) = (.*);", block)}


def is_complete(directory):
    env = environment(directory)
    present = {f"{path.name}={path.stat().st_size}"
               for path in stream_files(directory)}
    return env.get("complete") == 1 and set(env["streams"].split()) == present


def summary(text):
    """The last line about a trace that stop, record or snapshot printed."""
    path, *counts = SUMMARY.findall(text)[-1]
    return Summary(path, *(int(count or 0) for count in counts))


def status(guest):
    return json.loads(guest.check("lttctl status --json").stdout)


def marks(trace):
    return [event["text"].decode() for event in trace.named("ltt_mark")]


def numbers(trace, tag):
    """The numbers of the marks that "produce TAG" made."""
    return [int(text.split()[1]) for text in marks(trace)
            if text.startswith(f"{tag} ")]


def counting(first, last):
    return list(range(first, last + 1))
