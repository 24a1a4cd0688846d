# SPDX-License-Identifier: GPL-2.0
"""A copy of this checkout, whose scripts a test runs as a user would."""

import os
import shutil
import subprocess
import sys

from harness import TOP

PARTS = ["scripts", "patches", "export", "config", "docs", "kernel", "instrumentation", "arch",
         "fs", "probes", "tests/kernel", "tests/kernel-patches"]

# Runs a script, with an accident at its Nth rename.
ACCIDENT = """
import errno, os, runpy, sys
what, count, *sys.argv = sys.argv[1:]
renames = []
def hook(event, arguments):
    if event == "os.rename":
        renames.append(arguments)
        if len(renames) == int(count) and what == "full":
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        if len(renames) == int(count):
            os.kill(os.getpid(), int(what))
sys.dont_write_bytecode = True
sys.addaudithook(hook)
sys.path.insert(0, os.path.dirname(sys.argv[0]))
runpy.run_path(sys.argv[0], run_name="__main__")
"""


def run(*command, status=0, env=None, **keywords):
    """As a user whom git does not know."""
    clean = {key: value for key, value in os.environ.items() if not key.startswith("GIT_")}
    clean |= {"GIT_CONFIG_GLOBAL": "/dev/null", "GIT_CONFIG_NOSYSTEM": "1", **(env or {})}
    done = subprocess.run(command, capture_output=True, text=True, env=clean, **keywords)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stderr


def git(tree, *arguments):
    run("git", "-c", "user.name=Test", "-c", "user.email=test@example.org", *arguments, cwd=tree)


def contents(tree, ignore=(".git",)):
    return {str(path.relative_to(tree)): (path.stat().st_mode, path.is_file() and path.read_bytes())
            for path in tree.rglob("*") if path.relative_to(tree).parts[0] not in ignore}


def edit(path, old, new):
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new, 1))


def append(path, text):
    path.write_text(path.read_text() + text)


class Checkout:
    def __init__(self, top):
        self.top = top
        for part in PARTS:
            shutil.copytree(TOP / part, top / part)

    def run(self, script, *arguments, **keywords):
        return run(self.top / "scripts" / script, *arguments, **keywords)

    def apply(self, *arguments, **keywords):
        return self.run("apply-series", *arguments, **keywords)

    def export(self, *arguments, **keywords):
        return self.run("export-series", *arguments, **keywords)

    def accident(self, what, count, *arguments, status):
        return run(sys.executable, "-c", ACCIDENT, f"{what}", str(count),
                   self.top / "scripts/apply-series", *arguments, status=status)

    def refuses(self, *arguments):
        """Its message, once it is seen to have changed nothing."""
        before = contents(arguments[-1])
        message = self.apply(*arguments, status=1)
        assert contents(arguments[-1]) == before
        assert "Traceback" not in message
        return message
