# SPDX-License-Identifier: GPL-2.0
"""From the command line to an exit status."""

import os
import signal
import sys
from types import FrameType
from typing import NoReturn

from . import host, initramfs, kvm
from .errors import FAILED, Failure
from .kernel import Kernel
from .options import Options, parse
from .qemu import Qemu
from .supervisor import BootCrash, Supervisor


class Signalled(BaseException):
    """Unwinds the stack, so that QEMU is gone before lttvm is."""


def on_signal(number: int, _frame: FrameType | None) -> NoReturn:
    raise Signalled(number)


def on_quit(_number: int, _frame: FrameType | None) -> NoReturn:
    """As a failure, Ctrl-\\ shows the console of a guest that seems stuck."""
    raise Failure("ended by SIGQUIT")


def die_of(number: int) -> int:
    """A shell stops its script only if the child really died of SIGINT."""
    signal.signal(number, signal.SIG_DFL)
    signal.raise_signal(number)
    return 128 + number


def fill_standard_streams() -> None:
    """A closed one must not be taken by the next descriptor we open."""
    while (fd := os.open(os.devnull, os.O_RDWR)) <= 2:
        pass
    os.close(fd)


def boot(options: Options, may_retry: bool) -> int:
    cwd = host.working_directory()
    kernel = Kernel(options)
    end_mark = f"lttvm-end-{os.urandom(16).hex()}"
    qemu = Qemu(options, kernel.image,
                initramfs.build(options, kernel, cwd, end_mark), cwd,
                kvm.usable(options, kernel.image))
    try:
        return Supervisor(options, qemu, end_mark).run(may_retry)
    finally:
        qemu.kill()


def run(options: Options) -> int:
    try:
        return boot(options, may_retry=True)
    except BootCrash:
        print("lttvm: QEMU crashed while booting; trying once more",
              file=sys.stderr)
        return boot(options, may_retry=False)


def main() -> int:
    fill_standard_streams()
    for number in (signal.SIGHUP, signal.SIGINT, signal.SIGTERM):
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, on_signal)
    signal.signal(signal.SIGQUIT, on_quit)
    # In the background, reading the terminal fails instead of stopping us.
    signal.signal(signal.SIGTTIN, signal.SIG_IGN)

    try:
        return run(parse(sys.argv[1:]))
    except Signalled as signalled:
        return die_of(signalled.args[0])
    except BrokenPipeError:
        return die_of(signal.SIGPIPE)
    except (Failure, OSError) as error:
        print(f"lttvm: {error}", file=sys.stderr)
        return error.status if isinstance(error, Failure) else FAILED
