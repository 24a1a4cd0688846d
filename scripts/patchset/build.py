# SPDX-License-Identifier: GPL-2.0
"""What the build's shell functions know."""

from pathlib import Path

from .common import TOP, run


def kernel_tree_sh(script: str, *arguments: str | Path) -> str:
    """Run shell code that has the functions of kernel-tree.sh."""
    return run("bash", "-euo", "pipefail", "-c", f'. "$0"; {script}',
               TOP / "scripts/kernel-tree.sh", *arguments)


def versions() -> list[str]:
    """Those that are tested, the newest first."""
    return kernel_tree_sh("tree_versions").split()


def ports(version: str) -> list[str]:
    """The directories in arch/ that are tested with this version."""
    return kernel_tree_sh('tree_ports "$1"', version).split()
