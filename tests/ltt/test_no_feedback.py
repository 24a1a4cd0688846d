# SPDX-License-Identifier: GPL-2.0
"""ltt trace shows the whole system, less the processes that carry its own output."""

import re

from harness import debian_package
from live import SHELL, needs_ltt

pytestmark = needs_ltt

KNOCK = """
    await test -s /tmp/shown
    for _ in 1 2 3; do cat /knock 2>/dev/null || sleep 0.5; done
    sleep 1; cat /last 2>/dev/null || await grep -q /last /tmp/shown; cp /tmp/shown .
"""
START = SHELL + "rm -f /tmp/shown; "


def speakers(scratch):
    """The names of the threads that have lines between the first knock and the last."""
    text = (scratch / "shown").read_text(errors="replace")
    return set(re.findall(r"\d\.\d{6} +\d+ ([^\r\n(]+?): \w+\(",
                          text[text.index('"/knock"'):text.index('"/last"')]))


def test_a_pipeline(guest, scratch):
    result = guest.check(START + "ltt trace | stdbuf -oL tr a a | tee /dev/null >/tmp/shown &"
                         + KNOCK)
    assert "cat" in speakers(scratch) and not {"ltt", "tr", "tee"} & speakers(scratch)
    assert "not showing tee" in result.stderr


def test_tmux_within_another_terminal(guest, scratch):
    guest.check(START + """
        export TERM=xterm
        # Few lines, since tmux skips those that scroll by too fast.
        export TRACE="ltt trace --comm cat --comm script --comm 'tmux: server'"
        sleep 999 | script -qfc 'stty rows 5000 cols 200; tmux -L ltt new "$TRACE"' /tmp/shown \\
            >/dev/null &
        await knock /tmp/shown""" + KNOCK)
    assert "cat" in speakers(scratch)
    assert not {"tmux: server", "script"} & speakers(scratch)


def test_ssh_to_this_machine(guest, scratch):
    root = debian_package("openssh-server")
    # Debian 13's sshd starts a program for each stage of a login.
    stages = " ".join(f"-o 'Sshd{path.name.removeprefix('sshd-')}Path={path}'"
                      for path in root.glob("usr/lib/openssh/sshd-*"))
    guest.check(START + f"""
        rm -rf /tmp/ssh; mkdir -p /tmp/ssh /run/sshd; ssh-keygen -q -t ed25519 -N '' -f /tmp/ssh/key
        echo 'root:*:0:0::/:/bin/sh\nsshd:*:99:99::/:' >/tmp/ssh/passwd
        echo 'root:*:1::::::' >/tmp/ssh/shadow
        unshare -m sh -ec 'mount --bind /tmp/ssh/passwd /etc/passwd
            mount --bind /tmp/ssh/shadow /etc/shadow
            exec "$0" -De -f /dev/null -h /tmp/ssh/key -o ListenAddress=127.0.0.1:2222 \\
                -o AuthorizedKeysFile=/tmp/ssh/key.pub -o StrictModes=no "$@"' \\
                '{root}/usr/sbin/sshd' {stages} &
        login() {{
            ssh -F /dev/null -i /tmp/ssh/key -p 2222 -o StrictHostKeyChecking=no \\
                -o UserKnownHostsFile=/dev/null -o BatchMode=yes root@127.0.0.1 "$@"
        }}
        await login true
        login -tt "$(which ltt) trace" >/tmp/shown &
        await grep -qs ' = ' /tmp/shown""" + KNOCK)
    assert "cat" in speakers(scratch)
    assert not {"ssh", "sshd", "sshd-session"} & speakers(scratch)


# A terminal emulator that has a display server write its text down.
DESKTOP = """
import os, pty, socket
server, client = socket.socket(socket.AF_UNIX), socket.socket(socket.AF_UNIX)
server.bind("\\0/tmp/.X11-unix/X9")
server.listen()
if not os.fork():
    open("/proc/self/comm", "w").write("display")
    client.close()
    connection, shown = server.accept()[0], open("/tmp/shown", "wb", 0)
    while True:
        shown.write(connection.recv(65536))
client.connect(server.getsockname())
pid, master = pty.fork()
if not pid:
    os.execvp("ltt", ["ltt", "trace"])
open("/proc/self/comm", "w").write("emulator")
while True:
    client.sendall(os.read(master, 65536))
"""


def test_a_terminal_emulator_and_its_display(guest, scratch):
    (scratch / "desktop.py").write_text(DESKTOP)
    guest.check(START + "/usr/bin/python3 desktop.py & await grep -qs ' = ' /tmp/shown" + KNOCK)
    assert "cat" in speakers(scratch) and not {"emulator", "display"} & speakers(scratch)


def test_with_a_file_nothing_is_hidden(guest, scratch):
    result = guest.check(START + "ltt trace -o /tmp/shown | cat &" + KNOCK)
    assert "cat" in speakers(scratch) and "not showing cat" not in result.stderr
