# SPDX-License-Identifier: GPL-2.0
"""Notes from user space."""

from harness.checks import assert_event, covers
from harness.truth import record


@covers("ltt_mark")
def test_a_mark_has_its_whole_text(guest):
    texts = ['two "words"', "x" * 4095]
    run = record(guest, "; ".join(f"lttctl mark '{text}'" for text in texts),
                 "--events ltt_mark")
    for event, text in zip(run.trace, texts, strict=True):
        assert_event(event, text=text.encode())
