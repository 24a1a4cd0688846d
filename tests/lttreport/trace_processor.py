# SPDX-License-Identifier: GPL-2.0
"""SQL queries in Perfetto's own trace processor.

It is the build that Perfetto's web viewer runs in a worker. It takes and gives
the messages of Perfetto's trace_processor.proto.
"""

import struct
import subprocess
from collections import defaultdict

from harness import TOP, run_host

APPEND, FINALIZE, QUERY = 1, 2, 3
NULL, INTEGER, FLOAT, STRING = 1, 2, 3, 4

# Gives the engine what it expects of a browser, and joins it to stdin and stdout.
WORKER = """
    const fs = require("fs");
    globalThis.self = globalThis;
    self.location = { href: "" };
    self.importScripts = () => {};
    self.XMLHttpRequest = class {
        open(method, name) { this.response = fs.readFileSync(name); }
        send() {}
    };
    console.log = console.warn;
    require("vm").runInThisContext(fs.readFileSync("engine_bundle.js", "utf8"));

    const port = { postMessage: bytes => process.stdout.write(bytes) };
    self.onmessage({ data: port });
    setImmediate(() => port.onmessage({ data: fs.readFileSync(process.argv[1]) }));
"""


def varint(value):
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + varint(value >> 7)


def field(number, value):
    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    return varint(number << 3 | 2) + varint(len(value)) + value


def read_varint(data, at):
    value = shift = 0
    while data[at] & 128:
        value |= (data[at] & 127) << shift
        at, shift = at + 1, shift + 7
    return value | data[at] << shift, at + 1


def decode(data):
    """The values of each field of a message that has only varints and bytes."""
    fields, at = defaultdict(list), 0
    while at < len(data):
        key, at = read_varint(data, at)
        value, at = read_varint(data, at)
        if key & 7:
            value, at = data[at:at + value], at + value
        fields[key >> 3].append(value)
    return fields


def integers(packed):
    at = 0
    while at < len(packed):
        value, at = read_varint(packed, at)
        yield value - (value >> 63 << 64)


def cells(batch):
    types, numbers, floats, strings = (b"".join(batch[number]) for number in (1, 2, 3, 5))
    values = {INTEGER: integers(numbers),
              FLOAT: (value for value, in struct.iter_unpack("<d", floats)),
              STRING: (value.decode() for value in strings.split(b"\0"))}
    return [None if kind == NULL else next(values[kind]) for kind in types]


def query(path, *statements):
    """The rows of each statement, as tuples. A row of one column is just its value."""
    requests = [field(2, APPEND) + field(101, path.read_bytes()), field(2, FINALIZE),
                *(field(2, QUERY) + field(103, field(1, sql.encode())) for sql in statements)]
    sent = path.with_suffix(".requests").absolute()
    sent.write_bytes(b"".join(field(1, request) for request in requests))
    engine = run_host(TOP / "scripts/fetch-perfetto").check().stdout.strip()
    done = subprocess.run(["node", "-e", WORKER, sent], cwd=engine, capture_output=True,
                          stdin=subprocess.DEVNULL, timeout=600, check=False)
    assert done.returncode == 0, done.stderr.decode()[-4000:]

    tables, values, width = [], [], 0
    for reply in map(decode, decode(done.stdout)[1]):
        assert not reply[5], reply[5]
        for result in map(decode, reply[201] + reply[203]):
            assert not any(result[2]), result[2]
        for result in map(decode, reply[203]):
            width = len(result[1]) or width
            for batch in map(decode, result[3]):
                values += cells(batch)
                if any(batch[6]):
                    tables.append(values if width == 1 else list(zip(*[iter(values)] * width)))
                    values = []
    assert len(tables) == len(statements)
    return tables
