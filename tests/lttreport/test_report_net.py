# SPDX-License-Identifier: GPL-2.0
"""Connections, listeners and pipes, against what the program's own calls told it."""

import errno

import pytest

from harness.truth import record
from reports import having, one, report, text


@pytest.fixture(scope="module")
def run(module_guest):
    return record(module_guest, "socket_ends; head -c 1234 /dev/zero | $(which cat) >/dev/null")


@pytest.fixture(scope="module")
def net(run):
    return report("net", run.directory / "trace")


@pytest.mark.parametrize("index, host", [(0, "127.0.0.1"), (1, "[::1]")])
def test_both_ends_of_a_tcp_connection(run, net, index, host):
    truth = run.truth["connection"][index]
    near, far = f"{host}:{truth.client_port}", f"{host}:{truth.port}"
    client = one(net["connections"], ino=truth.client, comm="socket_ends", protocol="tcp",
                 role="connect", local=near, peer=far, sent_bytes=8, received_bytes=3,
                 result="closed")
    one(net["connections"], ino=truth.accepted, role="accept", local=far, peer=near,
        sent_bytes=3, received_bytes=8, result="closed")
    listener = one(net["listeners"], ino=truth.listener, protocol="tcp", local=far, accepted=1)
    assert listener["begin_ns"] < client["begin_ns"]
    assert 0 < client["duration_ns"] < listener["duration_ns"]


def test_the_other_end_of_a_unix_socket_and_of_a_pipe(run, net):
    truth = run.truth["connection"][2]
    client = one(net["connections"], ino=truth.client, protocol="unix", peer="server")
    one(net["connections"], ino=truth.accepted, local="server", peer=f"socket:[{truth.client}]",
        peer_pid=client["pid"])
    assert client["peer_comm"] == "socket_ends"
    writer = one(net["pipes"], comm="head", end="write", bytes=1234)
    one(net["pipes"], path=writer["path"], comm="cat", end="read", bytes=1234)


def test_a_datagram_is_credited_to_its_own_peer(run, net):
    truth = run.truth["datagrams"][0]
    wanted = {f"127.0.0.1:{truth.far}": 16, f"127.0.0.1:{truth.near}": 3}
    assert {row["peer"]: row["sent_bytes"]
            for row in having(net["connections"], ino=truth.sender)} == wanted

    sent = dict.fromkeys(wanted, 0)
    for row in report("files", run.directory / "trace")["files"]:
        if row["path"].startswith(f"socket:[{truth.sender}] udp "):
            sent[row["path"].split(" to ")[1]] += row["written_bytes"]
    assert sent == wanted

    log = report("log", run.directory / "trace", "--comm", "socket_ends")["log"]
    assert [line["arguments"][4]["string"] for line in having(log, name="sendto")[:2]] == [
        f"127.0.0.1:{truth.far}"] * 2
    assert having(log, name="read", ret=3)[-1]["peers"] == ["sender"]


def test_a_connect_that_does_not_block_has_its_result(run, net):
    remarks = having(report("log", run.directory / "trace")["log"], kind="connect")
    assert len(remarks) == len(run.truth["attempt"])
    for attempt, remark in zip(run.truth["attempt"], remarks):
        error = errno.errorcode.get(attempt.error)
        one(net["connections"], ino=attempt.ino, peer=f"127.0.0.1:{attempt.port}",
            result=error or "closed")
        assert (remark["comm"], remark["error"]) == ("socket_ends", error)
        assert f"socket:[{attempt.ino}] to 127.0.0.1:{attempt.port} " in remark["args"]


def test_a_selection_keeps_only_its_own_rows(run):
    chosen = report("net", run.directory / "trace", "--comm", "head")
    assert not having(chosen["connections"] + chosen["listeners"], comm="socket_ends")
    assert having(chosen["pipes"], comm="cat", bytes=1234)
    assert "ECONNREFUSED" in text("net", run.directory / "trace", "--comm", "socket_ends")
