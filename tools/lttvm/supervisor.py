# SPDX-License-Identifier: GPL-2.0
"""Following a guest from boot to its verdict."""

import contextlib
import math
import re
import select
import signal
import sys
import time

from . import terminal
from .console import Console
from .errors import TIMED_OUT, Failure
from .options import Options
from .qemu import Qemu
from .streams import CHUNK, Input, Output

BOOT_SECONDS = 300

# A report that does not end in a panic is over when the console falls quiet.
QUIET_SECONDS = 2
REPORT_SECONDS = 30


class BootCrash(Exception):
    """QEMU crashed before the command had started, so nothing is lost."""


class Supervisor:
    def __init__(self, options: Options, qemu: Qemu, end_mark: str) -> None:
        self.options = options
        self.qemu = qemu
        self.console = Console(end_mark)
        self.input = Input(qemu.sockets["stdin"])
        self.outputs = [Output(qemu.sockets["stdout"], 1, end_mark),
                        Output(qemu.sockets["stderr"], 2, end_mark)]
        self.verdict = b""
        self.qemu_exited = False
        self.start = time.monotonic()

    def run(self, may_retry: bool) -> int:
        """Return the command's exit status, or raise Failure or BootCrash."""
        try:
            # Until the command starts, Ctrl-C is for lttvm.
            while not self.verdict and self.status() is None:
                self.step()
            with self.joined_terminal():
                while (status := self.status()) is None:
                    self.step()
        except Failure:
            if (may_retry and not self.verdict
                    and self.qemu.process.returncode == -signal.SIGSEGV):
                raise BootCrash from None
            self.show_console()
            raise
        for victim in self.console.oom_victims:
            print(f"lttvm: the guest's OOM killer ended {victim}", file=sys.stderr)
        return status

    def joined_terminal(self) -> contextlib.AbstractContextManager[None]:
        if not self.options.tty:
            return contextlib.nullcontext()
        port = self.qemu.sockets["verdict"]
        signal.signal(signal.SIGWINCH, lambda *_: terminal.send_size(port))
        terminal.send_size(port)
        return terminal.raw()

    def status(self) -> int | None:
        if self.console.trouble:
            raise self.kernel_failure()
        if self.qemu_exited:
            code = self.qemu.process.wait()
            raise Failure(
                f"QEMU failed with status {code}" if code else
                "the guest shut down or reset before the command ended")
        match = re.search(rb"exit (\d+)\n", self.verdict)
        if (match and self.console.ended
                and all(output.done for output in self.outputs)):
            return int(match[1])
        return None

    def seconds_left(self) -> float:
        elapsed = time.monotonic() - self.start
        limit = self.options.timeout or (
            math.inf if self.verdict else BOOT_SECONDS)
        if elapsed >= limit:
            what = "the command" if self.verdict else "booting"
            raise Failure(f"timed out: {what} had not finished after "
                          f"{limit:g} s", TIMED_OUT)
        return limit - elapsed

    def step(self) -> None:
        console = self.qemu.sockets["console"].fileno()
        verdict = self.qemu.sockets["verdict"].fileno()
        # Our input is left unread until there is a command to take it.
        streams = {stream.awaits(): stream
                   for stream in (self.input, *self.outputs)
                   if self.verdict and not stream.done}
        poll = select.poll()
        for fd, event in [(console, select.POLLIN), (verdict, select.POLLIN),
                          *streams]:
            poll.register(fd, event)
        ready = dict(poll.poll(min(self.seconds_left(), 3600) * 1000))

        # The console goes first, so that a caller who sees some output knows
        # that the kernel had not complained before it was written.
        if console in ready:
            self.read_console()
            return
        if verdict in ready:
            self.verdict += self.qemu.sockets["verdict"].recv(CHUNK)
        for (fd, _), stream in streams.items():
            if fd in ready:
                stream.step()

    def read_console(self) -> None:
        data = self.qemu.sockets["console"].recv(CHUNK)
        self.console.feed(data)
        self.qemu_exited = not data

    def kernel_failure(self) -> Failure:
        deadline = time.monotonic() + REPORT_SECONDS
        self.qemu.sockets["console"].settimeout(QUIET_SECONDS)
        with contextlib.suppress(TimeoutError):
            while not (self.console.ended or self.qemu_exited
                       or time.monotonic() > deadline):
                self.read_console()

        message = f"the guest's kernel failed: {self.console.trouble}"
        if self.console.panicked and self.options.vmcore:
            try:
                self.qemu.dump_memory(self.options.vmcore)
                message += f"; its memory is in {self.options.vmcore}"
            except (Failure, OSError) as error:
                message += f"; could not save its memory: {error}"
        return Failure(message)

    def show_console(self) -> None:
        for title, text in (("the guest's console", self.console.text()),
                            ("QEMU's messages", self.qemu.messages().strip())):
            if text:
                print(f"lttvm: {title}:\n{text}", file=sys.stderr)
