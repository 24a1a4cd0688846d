#!/usr/bin/python3 -IB
# SPDX-License-Identifier: GPL-2.0
"""The command. bin/lttvm is a symbolic link to this file."""

import sys
from pathlib import Path

if __name__ == "__main__":
    sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
    from lttvm.main import main
    sys.exit(main())
