# SPDX-License-Identifier: GPL-2.0
"""Pages as Chromium shows them."""

import os

from harness import run_host


def loaded(page):
    """Its markup, once its scripts have run."""
    return run_host(
        "chromium", "--headless", *["--no-sandbox"] * (os.geteuid() == 0),
        "--disable-gpu", "--disable-background-networking", "--disable-sync",
        "--disable-component-update", "--no-first-run",
        "--host-resolver-rules=MAP * ~NOTFOUND", "--window-size=1200,900",
        f"--user-data-dir={page.parent / 'profile'}", "--dump-dom",
        page.as_uri(), env={"HOME": str(page.parent)}).check().stdout
