# SPDX-License-Identifier: GPL-2.0
"""The reference in docs/events.md is that of the running kernel."""

import re

from harness import TOP, target

DOC = TOP / "docs/events.md"


def test_the_reference_is_up_to_date(guest):
    table = guest.check("lttctl list --markdown").stdout
    assert table.count("\n") > 2
    if target.stock:
        table = re.sub(r" \(unavailable: .*?\)", "", table)
    assert DOC.read_text().endswith(table), "run scripts/update-events-doc"
