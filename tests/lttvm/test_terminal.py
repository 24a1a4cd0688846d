# SPDX-License-Identifier: GPL-2.0
"""lttvm --tty, in tmux on the host."""

import shlex
import time

import pytest

from harness import run_host, target

pytestmark = target.needs_host("script")


@pytest.fixture
def tmux(scratch, flavour):
    def run(*words):
        return run_host("tmux", "-f", "/dev/null", "-S", "socket", *words, cwd=scratch)

    yield run
    run("kill-server")


def await_text(tmux, text):
    deadline = time.monotonic() + 300
    while text not in (screen := tmux("capture-pane", "-pJ").check().stdout):
        assert time.monotonic() < deadline, screen
        time.sleep(0.1)


def test_a_shell_has_keys_a_size_and_a_status(tmux):
    command = shlex.join(["lttvm", *target.lttvm_options, "-t", "--", "env", "PS1=guest> ", "dash"])
    tmux("new", "-d", "-x", 100, "-y", 30, f"""a=$(stty -g); {command}; echo status $?
         [ $a = $(stty -g) ] && echo restored; cat""").check()
    await_text(tmux, "guest>")
    tmux("send-keys", "while stty size; do sleep 0.3; done", "Enter")
    await_text(tmux, "30 100")
    tmux("resize-window", "-x", 90, "-y", 25).check()
    await_text(tmux, "25 90")
    tmux("send-keys", "C-c")
    await_text(tmux, "guest>")
    tmux("send-keys", "clear; ltt top; exit 5", "Enter")
    await_text(tmux, "CPUs:")
    tmux("send-keys", "q")
    await_text(tmux, "status 5")
    await_text(tmux, "restored")


def test_it_needs_no_terminal_of_ours(lttvm):
    result = lttvm("--tty", "--", "sh", "-c", "tty; stty size; exit 3")
    assert result.status == 3 and result.stdout.split() == ["/dev/pts/0", "24", "80"]
