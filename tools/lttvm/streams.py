# SPDX-License-Identifier: GPL-2.0
"""Copying the standard streams without ever blocking on one."""

import os
import select
import socket

CHUNK = 65536


class Stream:
    """Alternates between reading a chunk and writing it out."""

    def __init__(self, source: int, sink: int) -> None:
        self.source = source
        self.sink = sink
        self.pending = b""
        self.at_end = False

    @property
    def done(self) -> bool:
        return self.at_end and not self.pending

    def awaits(self) -> tuple[int, int]:
        """The descriptor and poll event at which step() can proceed."""
        if self.pending:
            return self.sink, select.POLLOUT
        return self.source, select.POLLIN

    def step(self) -> None:
        try:
            if self.pending:
                # The caller's descriptors are shared, so they stay blocking.
                # A writable pipe takes this much at once.
                sent = os.write(self.sink, self.pending[:select.PIPE_BUF])
                self.pending = self.pending[sent:]
            else:
                self.fill()
        except BlockingIOError:
            pass

    def fill(self) -> None:
        raise NotImplementedError


class Input(Stream):
    """Our standard input, to the guest."""

    def __init__(self, port: socket.socket) -> None:
        super().__init__(0, port.fileno())
        self.port = port

    def step(self) -> None:
        try:
            super().step()
        except OSError:
            # Unreadable, as under nohup or in the background, is as empty.
            self.pending, self.at_end = b"", True
        if self.done:
            # After a close, QEMU would drop what it has not read yet.
            self.port.shutdown(socket.SHUT_WR)

    def fill(self) -> None:
        self.pending = os.read(self.source, CHUNK)
        self.at_end = not self.pending


class Output(Stream):
    """One of the command's outputs, up to the mark that guest/run appends."""

    def __init__(self, port: socket.socket, sink: int, end_mark: str) -> None:
        super().__init__(port.fileno(), sink)
        # No text has this first byte, so text is never held back.
        self.mark = b"\xff" + end_mark.encode()
        self.held = b""

    def fill(self) -> None:
        chunk = os.read(self.source, CHUNK)
        data, mark, _ = (self.held + chunk).partition(self.mark)
        self.at_end = bool(mark) or not chunk

        cut = data.rfind(self.mark[:1], -len(self.mark))
        if self.at_end or cut < 0 or not self.mark.startswith(data[cut:]):
            cut = len(data)
        self.pending, self.held = data[:cut], data[cut:]
