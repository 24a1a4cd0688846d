# SPDX-License-Identifier: GPL-2.0
"""What export-series, apply-series and check-series share. See docs/patches.md."""
