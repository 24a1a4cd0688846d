# SPDX-License-Identifier: GPL-2.0
"""A guest that stays up and runs one shell script after another."""

import os
import select
import shlex
import shutil
import signal
import subprocess
import tarfile
import tempfile
from pathlib import Path

from .host import BIN, ENVIRONMENT, Result
from .target import target

AGENT = Path(__file__).with_name("agent.sh")

# These only end a hang. They allow for the debug kernel on a busy host.
BOOT_SECONDS = 300
RUN_SECONDS = 300


class GuestDied(AssertionError):
    """The kernel warned, crashed or hung. The message has the console."""


class Machine:
    """An lttvm that runs the agent. It boots on demand, so also after a death.

    `root` is the directory that both sides can write.
    """

    def __init__(self, root, options=(), boot_seconds=BOOT_SECONDS):
        self.root = root
        self.boot_seconds = boot_seconds
        self.options = [*target.lttvm_options, *map(str, options)]
        self.jobs = Path(tempfile.mkdtemp(prefix="jobs-", dir=root))
        self.count = 0
        self.lttvm = None

    def new_job(self):
        self.count += 1
        return self.jobs / str(self.count)

    def agent(self):
        """Its command line. A foreign guest sees nothing outside `root`."""
        if target.sees_host:
            return ["sh", AGENT, target.programs]
        with tarfile.open(self.jobs / "programs.tar", "w") as archive:
            archive.add(target.programs, ".")
        return ["sh", shutil.copy(AGENT, self.jobs), archive.name,
                shutil.copy(target.programs / "map_cat", self.jobs)]

    def boot(self):
        __tracebackhide__ = True
        with open(self.jobs / "lttvm.err", "wb") as log:
            self.lttvm = subprocess.Popen(
                [BIN / "lttvm", *self.options, "--", *self.agent()],
                cwd=self.root, env=ENVIRONMENT, bufsize=0, stderr=log,
                stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.reply(self.boot_seconds)

    def ask(self, request, timeout):
        __tracebackhide__ = True
        if not self.lttvm:
            self.boot()
        try:
            self.lttvm.stdin.write(os.fsencode(request + "\n"))
        except BrokenPipeError:
            pass    # reply() meets the end of file and reports the cause
        return self.reply(timeout)

    def reply(self, timeout):
        __tracebackhide__ = True
        try:
            ready, _, _ = select.select([self.lttvm.stdout], [], [], timeout)
        except KeyboardInterrupt:
            # Else the reset after the test would wait for its script.
            self.stop()
            raise
        if not ready:
            raise GuestDied(f"no answer after {timeout} s\n{self.stop()}")
        line = self.lttvm.stdout.readline()
        if not line:
            raise GuestDied(f"the guest died\n{self.stop()}")
        return int(line)

    def stop(self):
        """End the guest, and return what lttvm had to say."""
        if not self.lttvm:
            return ""
        # SIGQUIT makes it show the console first.
        self.lttvm.send_signal(signal.SIGQUIT)
        self.lttvm.communicate()
        self.lttvm = None
        return (self.jobs / "lttvm.err").read_text(errors="replace")


class Guest:
    """A machine as a test sees it: scripts start in the directory `cwd`."""

    def __init__(self, machine, cwd):
        self.machine = machine
        self.cwd = cwd

    def run(self, script, timeout=RUN_SECONDS):
        """Run a script with sh. What it puts in the background stays there."""
        __tracebackhide__ = True
        job = self.machine.new_job()
        job.with_suffix(".sh").write_bytes(os.fsencode(
            f"cd {shlex.quote(str(self.cwd))} || exit; {script}\n"))

        def outputs():
            paths = job.with_suffix(".out"), job.with_suffix(".err")
            return [os.fsdecode(path.read_bytes()) if path.exists() else ""
                    for path in paths]

        try:
            status = self.machine.ask(f"run {job}", timeout)
        except GuestDied as death:
            out, err = outputs()
            raise GuestDied(f"{death}\nscript:\n{script}\nstdout:\n"
                            f"{out[-4000:]}\nstderr:\n{err[-4000:]}") from None
        return Result(status, *outputs())

    def check(self, script, timeout=RUN_SECONDS):
        """Run a script under "set -e", and fail the test if it fails."""
        __tracebackhide__ = True
        return self.run(f"set -e; {script}", timeout).check()

    def reset(self):
        """Kill all that scripts left running, and restore the boot state."""
        __tracebackhide__ = True
        if self.machine.lttvm and self.machine.ask("reset", RUN_SECONDS):
            raise GuestDied("could not clean up the guest\n"
                            + self.machine.stop())
