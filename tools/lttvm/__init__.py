# SPDX-License-Identifier: GPL-2.0
"""Run a command under the patched kernel, in QEMU."""
