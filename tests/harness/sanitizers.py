# SPDX-License-Identifier: GPL-2.0
"""The tools under ASan and UBSan, on the host and in guests."""

from .host import ENVIRONMENT, TOP

TOOLS = TOP / "build/sanitize/bin"


def enable(logs):
    """`logs` is a directory that guests can write too, as any user."""
    assert (TOOLS / "lttreport").exists(), "'make test SANITIZE=1' builds the tools"
    logs.chmod(0o777)
    # A failed allocation gives NULL, as without ASan: repair counts on that.
    options = f"log_path='{logs}/report':allocator_may_return_null=1"
    ENVIRONMENT.update(
        PATH=f"{TOOLS}:{ENVIRONMENT['PATH']}", LTT_SANITIZED=str(TOOLS), ASAN_OPTIONS=options,
        UBSAN_OPTIONS=f"{options}:print_stacktrace=1", G_SLICE="always-malloc")
    return logs


def check(logs):
    __tracebackhide__ = True
    reports = ""
    for path in logs.iterdir():
        reports += path.read_text(errors="replace")
        path.unlink()
    if reports:
        raise AssertionError(reports)
