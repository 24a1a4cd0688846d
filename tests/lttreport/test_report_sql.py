# SPDX-License-Identifier: GPL-2.0
"""lttreport sql, and the export of the same tables."""

import csv
import io
import json
import re
import sqlite3
from collections import Counter

import pytest

from forge import Forge
from harness import TOP, read_trace, run_host
from reports import one, refusal, report

MANUAL = (TOP / "docs/sql.md").read_text()
QUERIES = re.findall(r"^```sql\n(.*?)^```", MANUAL, re.M | re.S)


def rows(query, trace, *options):
    return [tuple(row.values()) for row in report("sql", trace, *options, query)["rows"]]


def exported(trace, path):
    run_host("lttreport", "export", "--format=sqlite", trace, "-o", path).check()
    return sqlite3.connect(path)


@pytest.fixture(scope="module")
def database(errands, module_scratch):
    return exported(errands.trace, module_scratch / "errands.db")


@pytest.mark.host_side
@pytest.mark.parametrize("query", QUERIES, ids=range(1, len(QUERIES) + 1))
def test_the_manuals_queries_find_what_sqlite_finds_in_the_export(errands, database, query):
    found = rows(query, errands.trace)
    assert found and found == [pytest.approx(row) for row in database.execute(query)]


def test_the_manual_has_every_column_with_its_type(database):
    assert len(QUERIES) == 10
    shared = re.search(r"^## Columns that tables share\n(.*?)^## ", MANUAL, re.M | re.S)[1]
    for table, in database.execute("SELECT name FROM sqlite_schema").fetchall():
        section = re.search(rf"^### {table}\n(.*?)^##", MANUAL, re.M | re.S)[1]
        listed = re.findall(r"^\| (`.*?) \| (\w+) \|", shared + section, re.M)
        types = {name: kind for names, kind in listed for name in re.findall(r"`(\w+)`", names)}
        for _, name, kind, *_ in database.execute(f"PRAGMA table_info({table})").fetchall():
            assert types[name] == kind.lower(), (table, name)
            assert database.execute(f"SELECT count(*) FROM {table} WHERE typeof({name}) "
                                    f"NOT IN ('null', '{kind.lower()}')").fetchone() == (0,)


def test_events_are_those_that_babeltrace2_reads(errands):
    events = read_trace(errands.trace)
    assert dict(rows("SELECT name, count(*) FROM events GROUP BY name", errands.trace)) == Counter(
        event.name for event in events)
    assert rows("SELECT fields ->> 'filename', fields ->> 'fd' FROM events WHERE name = 'fs_open'",
                errands.trace) == [
        (event["filename"].decode(errors="backslashreplace"), event["fd"])
        for event in events.named("fs_open")]


def test_calls_are_the_logs_with_or_without_their_arguments(errands):
    log = [line for line in report("log", errands.trace)["log"] if line["kind"] == "call"]
    for columns in ["tid", "name", "ret", "error", "elapsed_ns", "outcome"], ["path", "args"]:
        assert rows(f"SELECT {', '.join(columns)} FROM calls", errands.trace) == [
            tuple(line[column] for column in columns) for line in log]


def test_spans_add_up_to_the_times_of_threads(errands):
    threads = report("time", errands.trace)["threads"]
    truth = sorted((row["tid"], row["user_ns"], row["blocked_ns"]) for row in threads)
    assert sorted(rows("SELECT tid, user_ns, blocked_ns FROM threads", errands.trace)) == truth
    assert rows("""SELECT t.tid, sum(duration_ns) FROM spans JOIN threads t USING (thread_id)
                   WHERE state = 'user' GROUP BY thread_id ORDER BY 1, 2""", errands.trace) == [
        (tid, user) for tid, user, _ in truth if user]


@pytest.mark.parametrize("query", [
    "SELECT comm, name, error, count(*), max(ret) FROM calls GROUP BY comm, name, error",
    "SELECT error, tid, begin_ns FROM calls WHERE begin_ns ORDER BY error DESC, tid",
    "SELECT DISTINCT cpu, state FROM spans ORDER BY cpu NULLS LAST, state",
    "SELECT comm, count(*) FROM calls GROUP BY comm COLLATE NOCASE ORDER BY 1",
    "SELECT count(*) FROM calls a JOIN calls b USING (tid, name)",
    "SELECT count(*) FROM threads NATURAL JOIN calls",
    "SELECT tid FROM threads t WHERE EXISTS (SELECT 1 FROM calls WHERE tid = t.tid AND ret < 0)",
    "SELECT count(*) FROM calls, json_each(arguments)",
    "SELECT name, type FROM pragma_table_info('calls')",
    "SELECT * FROM hosts", "SELECT * FROM calls LIMIT 0", "SELECT 1, 2.5, 'x', NULL",
])
def test_every_way_of_running_a_query_gives_sqlites_answer(errands, database, query):
    assert rows(query, errands.trace) == database.execute(query).fetchall()


def test_groups_larger_than_memory_holds(scratch):
    forge = Forge()
    packet = forge.packet(0, 0, 10**7, tid=5)
    for number in range(60_000):
        packet.enter(100 * number, ["read", "write"][number % 2]).leave(100 * number + 9, number)
    trace = forge.write(scratch / "trace")
    query = "SELECT name, count(*), sum(ret) FROM calls GROUP BY name"
    assert rows(query, trace) == [("read", 30_000, sum(range(0, 60_000, 2))),
                                  ("write", 30_000, sum(range(1, 60_000, 2)))]
    assert rows("SELECT ret FROM calls", trace, "--begin=100ns", "--end=250ns") == [(1,), (2,)]
    failed = run_host("lttreport", "sql", query, trace, env={"TMPDIR": "/absent"})
    assert failed.status == 1 and "temporary file in /absent" in failed.stderr


NAMES = ["=1+1", "+x", "-x", "@x", " =x", "a,b", 'say "x"', "x;=1", "\033[2J", "\r=x", "é", "\\x80"]


@pytest.fixture(scope="module")
def names(module_scratch):
    forge = Forge()
    packet = forge.packet(0, 0, 1000, tid=5)
    for number, name in enumerate([*NAMES, "BAD"]):
        packet.enter(10 * number, "openat").add(10 * number + 1, "fs_open", fd=-2, filename=name)
        packet.leave(10 * number + 2, -2)
    packet.events = [event.replace(b"BAD", b"B\xffD") for event in packet.events]
    return forge.write(module_scratch / "names")


def test_names_stay_text(names, scratch):
    query = 'SELECT path AS "=a""b", ret FROM calls'
    spelt = [*NAMES[:-1], "\\x5cx80", "B\\xffD"]
    assert rows(query, names) == exported(names, scratch / "db").execute(query).fetchall() == [
        (name, -2) for name in spelt]
    sheet = run_host("lttreport", "sql", "--csv", query, names).check().stdout
    heading, *cells = csv.reader(io.StringIO(sheet))
    assert heading == ["'=a\"b", "ret"] and {row[1] for row in cells} == {"-2"}
    assert [row[0] for row in cells] == [
        "'=1+1", "'+x", "'-x", "'@x", "' =x", "a,b", 'say "x"', "x;=1", "\\x1b[2J", "\\x0d=x",
        *spelt[-3:]]
    assert '"x;=1"' in sheet
    assert "\033" not in run_host("lttreport", "sql", query, names).check().stdout


def test_json_has_each_column_whatever_its_name_and_type(names):
    assert one(report("sql", names, "SELECT 1 a, 2 a, x'00ff' b, 1e999 c")["rows"]) == {
        "a": 1, "a:2": 2, "b": "00ff", "c": "Inf"}


def test_a_query_as_an_editor_saves_it(names):
    query = "-- how many?\r\nSELECT count(*) AS n\r\nFROM calls; -- all\r\n"
    saved = run_host("lttreport", "sql", "--json", "-", names, stdin=query.encode("utf-8-sig"))
    assert json.loads(saved.check().stdout)["rows"] == [{"n": 13}]
    assert rows(query, names) == [(13,)]


@pytest.mark.parametrize("query, cause", [
    ("SELECT colour FROM calls", "no such column: colour"),
    ('SELECT "colour" FROM calls', 'no such column: "?colour'),
    ("SELECT * FROM call", "no such table: call"), ("SELEC 1", "syntax error"), (" ", "empty"),
    ("SELECT 1; SELECT 2", "one statement"), ("CREATE TABLE t (a)", "must be a SELECT"),
    ("ATTACH 'x' AS x", "must be a SELECT"), ("/", "before the directory")])
def test_a_bad_query_is_named(names, query, cause):
    assert re.search(cause, refusal("sql", query, names, status=2))


def test_hosts_and_losses_are_in_the_export(scratch):
    for host, lost in ("web", 0), ("db", 4):
        forge = Forge(hostname=host, session_uuid=host)
        forge.packet(0, 0, 100, tid=5).enter(10, "getppid").leave(20, 1)
        forge.packet(0, 200, 300, tid=5, lost=lost)
        forge.write(scratch / "fleet" / host)
    database = exported(scratch / "fleet", scratch / "out.db")
    assert database.execute("""
        SELECT c.host, lost FROM calls c JOIN threads t USING (thread_id)
        JOIN processes p ON p.id = t.process_id JOIN hosts h ON h.host = p.host AND h.host = c.host
        ORDER BY 1""").fetchall() == [("db", 4), ("web", 0)]
    assert database.execute("SELECT 1 FROM notes WHERE note LIKE 'db: 4 events%'").fetchall()
    assert (scratch / "out.db").stat().st_mode & 0o077 == 0


def test_an_export_that_fails_leaves_the_old_file(scratch):
    (scratch / "out.db").write_text("old")
    refusal("export", "--format=sqlite", scratch / "absent", "-o", scratch / "out.db")
    assert [(path.name, path.read_text()) for path in scratch.iterdir()] == [("out.db", "old")]
    assert "regular file" in refusal("export", "--format=sqlite", scratch, "-o-")


def test_a_table_that_the_trace_cannot_fill(scratch):
    forge = Forge(events="kernel_arch_syscall_entry kernel_arch_syscall_exit")
    forge.packet(0, 0, 100, tid=5).enter(10, "getppid")
    trace = forge.write(scratch / "trace")
    assert "sched_switch" in refusal("sql", "SELECT * FROM spans", trace)
    assert exported(trace, scratch / "db").execute(
        "SELECT 1 FROM notes WHERE note LIKE '%spans%sched_switch%'").fetchall()
