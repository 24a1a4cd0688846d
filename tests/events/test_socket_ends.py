# SPDX-License-Identifier: GPL-2.0
"""The ends of sockets and datagrams, against getsockname, getpeername and SO_ERROR."""

import errno

import pytest

from harness.checks import covers
from harness.truth import record


@pytest.fixture(scope="module")
def run(module_guest):
    return record(module_guest, "socket_ends")


@covers("net_endpoints")
def test_a_socket_has_the_ends_that_the_kernel_gave_it(run):
    run.check("ends", ("net_endpoints",))


@covers("net_send_to", "net_recv_from")
def test_each_datagram_has_its_own_address(run):
    run.check("datagrams", ("net_send_to", "net_recv_from"))


@covers("net_connect_result")
def test_a_connect_that_does_not_block_has_an_outcome(run):
    assert [attempt.error for attempt in run.truth["attempt"]] == [
        errno.ECONNREFUSED, 0, 0, errno.ECONNREFUSED]
    run.check_among_others("attempts")
