# SPDX-License-Identifier: GPL-2.0
"""ltt's command line."""

import re

import pytest

from forge import Forge
from harness import run_host


def commands(program):
    return re.findall(r"^  ([a-z][a-z-]*)  ", run_host(program, "--help").check().stdout, re.M)


def test_it_has_every_command_of_the_others_once():
    assert sorted(commands("ltt")) == sorted(
        ["trace", "top", *commands("lttctl"), *commands("lttreport")])
    for program in "lttctl", "lttreport":
        for command in commands(program):
            assert run_host("ltt", command, "--help") == run_host(program, command, "--help")


def test_it_passes_on_arguments_and_status(scratch):
    forge = Forge()
    forge.packet(0, 0, 100, tid=5).enter(10, "getppid").leave(20, 77)
    trace = forge.write(scratch / "a trace")
    assert "= 77" in run_host("ltt", "log", trace).check().stdout
    assert run_host("ltt", "log", scratch / "absent").status == 1


@pytest.mark.parametrize("arguments, cause", [
    ("frob", "unknown command 'frob'"),
    ("trace -s 80 ls", "strace's option -s is not supported"),
    ("trace -fk ls", "strace's option -k is not supported"),
    ("trace -ff ls", "strace's option -ff is not supported"),
    ("trace --string-limit=9 ls", "strace's option --string-limit is not supported"),
    ("trace -e inject=open:error=EIO ls", "strace's '-e inject=open:error=EIO' is not supported"),
    ("trace -o |cat ls", "strace's -o '|COMMAND' is not supported"),
    ("trace -e trace=%fil", "no class of calls '%fil'"),
    ("trace -e trace=/(", "trace=/("),
    ("trace -e trace=", "needs the name of a call"),
    ("trace --colour", "unknown option '--colour'"),
    ("trace -p", "-p needs a value"),
    ("trace -p nginx", "--pid needs a whole number"),
    ("trace --slower soon", "--slower needs a time"),
    ("trace --all -p 1", "cannot go with -p"),
    ("top --view disks", "no view 'disks'"),
    ("top --sort colour", "has no column 'colour'"),
    ("top -d 1ms", "at least 100ms"),
    ("top -n many", "--iterations needs a whole number"),
    ("top now", "unexpected argument 'now'"),
])
def test_a_mistake_is_named_before_any_session_begins(arguments, cause):
    result = run_host("ltt", *arguments.split())
    assert (result.status, result.stdout) == (2, "") and cause in result.stderr
