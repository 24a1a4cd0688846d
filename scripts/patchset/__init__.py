# SPDX-License-Identifier: GPL-2.0
"""What the scripts that work on the series share. See docs/patches.md."""
