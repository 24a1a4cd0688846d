# SPDX-License-Identifier: GPL-2.0
"""Failures of lttvm or of the guest's kernel, as opposed to the command's."""

# As in timeout(1), which leaves 126 and 127 to the shell.
TIMED_OUT = 124
FAILED = 125


class Failure(Exception):
    """Ends lttvm. The message names the cause."""

    def __init__(self, message: str, status: int = FAILED) -> None:
        super().__init__(message)
        self.status = status
