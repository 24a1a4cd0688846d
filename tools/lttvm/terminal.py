# SPDX-License-Identifier: GPL-2.0
"""Our terminal, while it stands for the command's."""

import contextlib
import os
import shutil
import socket
import termios
import tty
from collections.abc import Iterator


def size() -> str:
    """As stty takes it. Without a terminal, that of an ordinary one."""
    columns, rows = shutil.get_terminal_size()
    with contextlib.suppress(OSError):
        own = os.get_terminal_size(0)
        columns, rows = own.columns or columns, own.lines or rows
    return f"rows {rows} cols {columns}"


def send_size(port: socket.socket) -> None:
    with contextlib.suppress(OSError):
        port.send(f"{size()}\n".encode())


@contextlib.contextmanager
def raw() -> Iterator[None]:
    """Every key goes to the guest meanwhile, Ctrl-C too."""
    if not os.isatty(0):
        yield
        return
    before = termios.tcgetattr(0)
    tty.setraw(0, termios.TCSANOW)
    try:
        yield
    finally:
        with contextlib.suppress(termios.error):
            termios.tcsetattr(0, termios.TCSADRAIN, before)
