# SPDX-License-Identifier: GPL-2.0
"""Sockets, against getsockname and fstat."""

import pytest

from harness.checks import covers
from harness.truth import record


@pytest.fixture(scope="module")
def run(module_guest):
    return record(module_guest, "socket_ops")


@pytest.mark.parametrize("address",
                         ["ipv4", "ipv6", "unix", "abstract", "longest"])
@covers("net_socket", "net_bind", "net_listen", "net_connect", "net_accept",
        "net_send", "net_recv")
def test_a_connection_shows_addresses_and_bytes(run, address):
    run.check(address)


@covers("net_socketpair")
def test_socketpair(run):
    run.check("pair")


def test_failures_and_short_addresses(run):
    run.check("failures")
