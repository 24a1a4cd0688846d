# SPDX-License-Identifier: GPL-2.0
"""What the benchmarks share. docs/performance.md has the method."""
