# SPDX-License-Identifier: GPL-2.0
"""The reference in docs/events.md is that of the running kernel."""

from harness import TOP

DOC = TOP / "docs/events.md"


def test_the_reference_is_up_to_date(guest):
    table = guest.check("lttctl list --markdown").stdout
    assert table.count("\n") > 2
    assert DOC.read_text().endswith(table), "run scripts/update-events-doc"
