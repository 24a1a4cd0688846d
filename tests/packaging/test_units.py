# SPDX-License-Identifier: GPL-2.0
"""The systemd units, under a real systemd in a guest."""

import json
import shlex
import tempfile
from pathlib import Path

import pytest

from harness import TOP, read_trace, run_host, target
from harness.recording import SHELL, environment, status

pytestmark = target.needs_host("systemd")

# systemd is process 1 of a namespace, with no units but ours and the journal's. In
# a container, it takes its own arguments for the kernel's command line.
FUNCTIONS = SHELL + r"""
inside() { nsenter -t "$(cat /run/systemd.pid)" -p -m -C "$@"; }
systemctl() { inside systemctl "$@" ltt-flight; }

start_systemd() {
    SYSTEMD_UNIT_PATH=/run/units SYSTEMD_GENERATOR_PATH=/run/none container=test \
        unshare -pfC --mount-proc /lib/systemd/systemd --unit=basic.target \
        --log-target=null --show-status=no "$@" >/dev/null 2>&1 &
    await '[ -S /run/systemd/private ]'
    pgrep -P $! >/run/systemd.pid
    inside systemctl start basic.target
}

stop_systemd() {
    kill -KILL "$(cat /run/systemd.pid)"
    wait $! || true
    rm -r /run/systemd
}
"""

PREPARE = r"""
mount -t tmpfs tmpfs /var/log
mount -t tmpfs tmpfs /etc/default
cp -R "$units" /run/units
cd /run/units
unit() { printf '%s\n' '[Unit]' DefaultDependencies=no "$@"; }
unit >sysinit.target
unit >shutdown.target
unit Requires=sysinit.target After=sysinit.target >basic.target
unit '[Socket]' ListenStream=/run/systemd/journal/stdout >systemd-journald.socket
unit '[Service]' ExecStart=/lib/systemd/systemd-journald StandardOutput=null \
    >systemd-journald.service
ln -s ../systemd-journald.socket sysinit.target.wants/

# Only the boot unit is told where the guest's modules are. The other finds no tracer to load.
mkdir ltt-boot.service.d ltt-flight.service.d
printf '[Service]\nEnvironment="MODPROBE_OPTIONS=%s"\n' "$MODPROBE_OPTIONS" \
    >ltt-boot.service.d/test.conf
printf '[Service]\nRestartSec=1\n' >ltt-flight.service.d/test.conf
"""


@pytest.fixture(scope="module")
def prefix(module_scratch):
    path = module_scratch / "100% my prefix"
    run_host("make", "-s", "-C", TOP, "install-tools", f"PREFIX={path}").check()
    return path


@pytest.fixture(scope="module")
def system(prefix, module_boot):
    guest = module_boot("--cpus", "1", "--append", "modprobe.blacklist=ltt ltt.boot=fs_exec")
    guest.check(f"units={shlex.quote(str(prefix / 'lib/systemd/system'))}\n{PREPARE}")
    return guest


@pytest.fixture
def scratch(module_scratch):
    """The guest can write only below its own directory."""
    return Path(tempfile.mkdtemp(dir=module_scratch))


@pytest.fixture
def under_systemd(system, scratch):
    def run(script, arguments=""):
        return system.check(f"""{FUNCTIONS}
            cd {shlex.quote(str(scratch))}
            rm -rf /etc/default/ltt-flight /var/log/ltt
            trap stop_systemd EXIT
            start_systemd {arguments}
            {script}""").stdout

    return run


@pytest.fixture
def unloaded(system):
    if target.config.get("LTT") == "y":
        pytest.skip("the tracer is built into this kernel")
    system.check("[ ! -e /dev/ltt ] || rmmod ltt")


# This is final: a unit that waits to be restarted is "activating".
GAVE_UP = """
    await 'systemctl -q is-failed'
    await 'inside journalctl -q -u ltt-flight | grep -q lttctl:'
    systemctl show -p NRestarts
    inside journalctl -q -o cat -u ltt-flight
"""


def test_systemd_accepts_the_units(prefix):
    result = run_host("systemd-analyze", "verify", *prefix.glob("lib/systemd/system/*.service"),
                      env={"MANPATH": str(prefix / "share/man")}).check()
    assert "ltt-" not in result.stderr


def test_the_boot_unit_loads_the_module(unloaded, under_systemd, system, scratch):
    under_systemd("""
        inside /bin/echo witness
        lttctl collect -o t""", "ltt.boot=fs_exec")
    assert b"/bin/echo" in [event["filename"] for event in read_trace(scratch / "t")]
    assert environment(scratch / "t")["boot_began"] > 0
    assert not status(system)["boot_session"]


def test_without_a_tracer_the_recorder_gives_up_and_says_why(unloaded, under_systemd):
    """Without ltt.boot=, the boot unit must not have loaded one either."""
    output = under_systemd(f"if systemctl start; then exit 1; fi; {GAVE_UP}")
    assert "NRestarts=0" in output and "no ltt module" in output


def test_the_unit_runs_a_flight_recorder_and_restarts_it(under_systemd, scratch):
    output = under_systemd(f"""
        lttctl status >/dev/null
        systemctl start
        lttctl mark "before the reload"
        systemctl reload
        sh -c 'kill -SEGV $$' || true
        await 'lttctl status --json | grep -q "snapshots.: *2"'
        systemctl stop
        systemctl show -p Result
        lttctl status --json >stopped.json
        cp -R /var/log/ltt logs

        echo 'LTT_OPTIONS=--subbufs 3 -e ltt_mark' >/etc/default/ltt-flight
        systemctl start
        for ending in 'pkill -KILL -x lttctl' 'pkill -KILL -x ltt-guard' 'pkill -TERM -x lttctl'; do
            lttctl status --json >>running.json
            restarts=$(systemctl show -P NRestarts)
            inside $ending
            await '[ "$(systemctl show -P NRestarts)" -gt $restarts ] && systemctl -q is-active'
        done
        lttctl status --json >>running.json

        # A restart that fails is the last one.
        echo 'LTT_OPTIONS=-e no_such_event' >/etc/default/ltt-flight
        inside pkill -KILL -x lttctl
        {GAVE_UP}""")
    assert "Result=success" in output
    assert "NRestarts=4" in output and "no_such_event" in output
    assert json.loads((scratch / "stopped.json").read_text())["sessions"] == []

    reports = (scratch / "running.json").read_text().replace("}\n{", "},{")
    sessions = [session for report in json.loads(f"[{reports}]") for session in report["sessions"]]
    assert [(session["mode"], session["subbufs"]) for session in sessions] == [("flight", 3)] * 4
    assert len({session["pid"] for session in sessions}) == 4

    [run] = (scratch / "logs").iterdir()
    assert "before the reload" in run_host("babeltrace2", run / "snapshot-1").check().stdout
    assert environment(run / "snapshot-2")["trigger"] == "killed"
