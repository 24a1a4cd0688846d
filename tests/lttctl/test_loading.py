# SPDX-License-Identifier: GPL-2.0
"""lttctl loads the module, or names the cause and the remedy.

Here the files that it looks at are staged. tests/debian meets the real causes.
"""

import shlex

import pytest

from harness import read_trace, target
from harness.recording import as_user

pytestmark = target.needs(target.flavour not in ("debug", "rt"), "has the tracer built in")

# A system without the module, whose /boot, /usr/src and the like are empty.
BARE = """
    for directory in /boot /usr/src /var/lib /lib/modules /sys/kernel/security; do
        [ ! -d $directory ] || mount -t tmpfs none $directory
    done
    export MODPROBE_OPTIONS='-d /dev'
"""
DKMS = "mkdir /usr/src/ltt-1 /var/lib/dkms; touch /usr/src/ltt-1/dkms.conf /var/lib/dkms/mok.pub"
CONFIG = "printf 'CONFIG_%s=y\\n' {} >/boot/config-$(uname -r)"


def refusing(error):
    """A modprobe that finds the module, and fails to load it."""
    return f"""
        printf '%s\\n' '#!/bin/sh' '[ "$1" != -D ] || exit 0' \\
            'echo "modprobe: ERROR: could not insert ltt: {error}" >&2; exit 1' >/boot/modprobe
        chmod +x /boot/modprobe; PATH=/boot:$PATH"""


def refusal(guest, staging):
    script = shlex.quote(f"{BARE}\n{staging}\nlttctl start")
    result = guest.run(f"rmmod ltt; unshare --mount sh -ec {script}")
    assert (result.status, result.stdout) == (1, "")
    [line] = result.stderr.splitlines()
    return line


def test_the_module_is_loaded_on_demand(guest, scratch):
    guest.check("rmmod ltt; test ! -e /dev/ltt; lttctl record -o t -- true")
    assert read_trace(scratch / "t").named("sched_process_exec")


@pytest.mark.parametrize("outsider", [as_user(1234), "unshare --map-root-user"])
def test_only_the_real_root_can_load_it(guest, outsider):
    result = guest.run(f"rmmod ltt; {outsider} lttctl start")
    assert result.status == 1
    assert "only root can load it: use sudo" in result.stderr


@target.needs_host("the directories of a distribution")
@pytest.mark.parametrize("staging, words", [
    ("", ["install the package ltt-dkms", "sudo make install-module"]),
    (DKMS, ["headers are missing", "sudo apt install linux-headers-"]),
    (f"{DKMS}; {CONFIG.format('MODULES TRACEPOINTS')}", ["lacks CONFIG_RELAY", "boot one"]),
    (f"{DKMS}; {CONFIG.format('MODULES RELAY')}", ["lacks CONFIG_TRACEPOINTS"]),
    (f"{DKMS}; {CONFIG.format('MODULES RELAY TRACEPOINTS')}", ["headers are missing"]),
    ("grep -v relay_ /proc/kallsyms >/boot/k; mount --bind /boot/k /proc/kallsyms",
     ["lacks CONFIG_RELAY"]),
    ("mount --bind /dev/null /proc/kallsyms", ["no ltt module is installed"]),
    (f"{DKMS}; {refusing('Key was rejected by service')}",
     ["Secure Boot", "sudo mokutil --import /var/lib/dkms/mok.pub"]),
    (refusing("Required key not available"), ["Secure Boot", "sign it"]),
    (refusing("Operation not permitted"), ["Operation not permitted", "dmesg"]),
    (refusing("Exec format error"), ["Exec format error", "dmesg"]),
    (refusing("Operation not permitted") + """
        echo 1 >/boot/1; mount --bind /boot/1 /proc/sys/kernel/modules_disabled""",
     ["kernel.modules_disabled", "modules-load.d"]),
], ids=["not installed", "no headers", "no relay", "no tracepoints", "complete configuration",
        "no relay and no configuration", "nothing known", "key not enrolled", "unsigned",
        "refused without lockdown", "damaged", "modules disabled"])
def test_a_failure_names_its_cause_and_remedy(guest, staging, words):
    message = refusal(guest, staging)
    assert all(word in message for word in words), message
