# SPDX-License-Identifier: GPL-2.0
"""A kernel that the bridge cannot be built for is refused with the cause."""

import pytest

from harness import TOP, run_host

OPTIONS = {"LTT_TRACEPOINTS", "KALLSYMS", "KPROBES", "HIGH_RES_TIMERS"}


@pytest.mark.parametrize("release, options, cause", [
    (None, OPTIONS, "is not a kernel's build directory"),
    ("6.13.1", OPTIONS, "is 6.13.1; Debian has lttng-modules for Linux 6.1 and 6.12"),
    ("6.1.9", OPTIONS - {"LTT_TRACEPOINTS"}, "was built without ltt"),
    ("6.12.9", OPTIONS - {"KPROBES"}, "needs CONFIG_KPROBES"),
])
def test_an_unfit_kernel_is_refused(tmp_path, release, options, cause):
    (tmp_path / ".config").write_text(
        "".join(f"CONFIG_{option}=y\n" for option in options))
    if release:
        (tmp_path / "Module.symvers").touch()
        (tmp_path / "include/generated").mkdir(parents=True)
        (tmp_path / "include/generated/utsrelease.h").write_text(
            f'#define UTS_RELEASE "{release}"\n')
    result = run_host(TOP / "lttng/build-modules", ".", "out", cwd=tmp_path)
    assert result.status == 1 and cause in result.stderr
    assert not (tmp_path / "out").exists()
