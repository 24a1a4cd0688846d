# SPDX-License-Identifier: GPL-2.0
"""Who may trace, and whose the traces are: docs/security.md."""

import pytest

from harness import read_trace, target
from harness.recording import as_user, marks, status

USER = as_user(1234)
SUDO = "SUDO_UID=1234 SUDO_GID=2345"
SOCKET = "/run/ltt/default.sock"
# The checkout may be in a home directory that other users cannot enter.
LTTCTL = "/tmp/public-lttctl"


@pytest.fixture
def shared(guest):
    """A directory like /tmp; and only capabilities guard the device."""
    guest.check(f"mkdir -m 1777 /tmp/shared; chmod 666 /dev/ltt; cp $(which lttctl) {LTTCTL}")
    yield "/tmp/shared"
    guest.check(f"rm -r /tmp/shared {LTTCTL}; chmod 600 /dev/ltt")


@pytest.mark.parametrize("outsider", [
    USER, f"{USER} unshare --map-root-user", "unshare --map-root-user",
    "$(which setpriv) --bounding-set -perfmon,-sys_admin"],
    ids=["user", "userns root", "userns root with uid 0", "root without caps"])
def test_outsiders_can_neither_start_stop_nor_read(guest, shared, outsider):
    guest.check(f"lttctl start -o {shared}/t --flight -e ltt_mark")
    for command in ("start mine", "stop", "snapshot -o s", "status"):
        result = guest.run(f"cd {shared}; {outsider} {LTTCTL} {command}")
        assert result.status == 1 and not result.stdout
        assert "CAP_PERFMON" in result.stderr and "sudo" in result.stderr
    assert guest.check(f"ls {shared}").stdout == "t\n"
    assert status(guest)["sessions"][0]["state"] == "recording"


def test_the_daemon_itself_refuses_a_client_without_proof(guest):
    guest.check("lttctl start -o t -e ltt_mark")
    assert "Permission denied" in guest.run(f"{USER} knock {SOCKET}").stderr
    for proof in "", "/dev/ltt", "/dev/null":
        answer = guest.check(f"unshare --map-root-user knock {SOCKET} {proof}")
        assert answer.stdout == ("permission denied: only those who may trace "
                                 "can control a session\n")
    assert status(guest)["sessions"][0]["state"] == "recording"


def test_cap_perfmon_is_enough(guest, scratch, shared):
    perfmon = f"{USER} --inh-caps +perfmon --ambient-caps +perfmon"
    result = guest.check(f"""
        {perfmon} sh -ec '{LTTCTL} start -o {shared}/t -e ltt_mark,statedump_end
            {LTTCTL} mark mine; {LTTCTL} stop' >&2
        stat -c %u {shared}/t/metadata; cp -r {shared}/t t""")
    assert result.stdout == "1234\n"
    assert marks(read_trace(scratch / "t")) == ["mine"]


@pytest.mark.parametrize("sudo, owner", [("", "0:0"), (SUDO, "1234:2345")])
def test_traces_are_private_to_their_owner(guest, shared, sudo, owner):
    listing = guest.check(f"""
        cd {shared}; umask 0; export {sudo or 'SUDO_UID='}
        events='-e ltt_mark,statedump_end'
        lttctl record -o new/parents/t $events --rotate-time 1h true
        lttctl start --flight $events >&2; lttctl snapshot >&2
        lttctl snapshot -o s >&2; lttctl stop >&2
        find . -mindepth 1 -exec stat -c '%A %u:%g' {{}} +
        """).stdout.splitlines()
    assert len(listing) > 20
    assert set(listing) == {f"drwx------ {owner}", f"-rw------- {owner}"}


def test_an_existing_directory_keeps_its_owner(guest, shared):
    result = guest.check(f"""
        cd {shared}; mkdir -m 755 t; {SUDO} lttctl record -o t -e ltt_mark true
        stat -c '%a %u' t t/metadata""")
    assert result.stdout == "755 0\n600 1234\n"


def test_a_strangers_link_in_a_shared_directory_is_refused(guest, shared):
    result = guest.run(f"cd {shared}; mkdir target; {USER} ln -s target link; "
                       "lttctl start -o link/t")
    assert result.status == 1 and "another user's symbolic" in result.stderr
    assert not guest.check(f"ls {shared}/target").stdout


def test_a_link_in_the_trace_directory_is_not_followed(guest, shared):
    result = guest.run(f"""
        cd {shared}; echo intact >file
        {SUDO} lttctl start -o t --flight -e ltt_mark >&2
        {USER} ln -s ../file t/cpu0; lttctl stop >&2; cat file; stat -c %u file
        readlink t/cpu0.~1~; stat -c %F t/cpu0""")
    assert result.stdout == "intact\n0\n../file\nregular file\n"


def test_lockdown_forbids_tracing(lttvm, scratch, flavour):
    if flavour not in ("debug", "rt"):
        pytest.skip("lockdown would not let the unsigned module load")
    refused = lttvm("--append", "lockdown=confidentiality", "--",
                    "lttctl", "start")
    assert refused.status == 1 and "kernel lockdown" in refused.stderr
    assert not list(scratch.iterdir())


def test_ioctls_are_checked_as_the_header_promises(guest):
    assert "ltt_mark" in guest.check("ioctls").stdout


@target.needs_compat()
def test_ioctls_are_checked_alike_for_64_and_32_bit_callers(guest):
    assert guest.check("ioctls32").stdout == guest.check("ioctls").stdout
