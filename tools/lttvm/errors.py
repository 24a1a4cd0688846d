# SPDX-License-Identifier: GPL-2.0
"""Failures of lttvm or of the guest's kernel, as opposed to the command's."""

# As in timeout(1).
TIMED_OUT = 124
FAILED = 125
CANNOT_RUN = 126


class Failure(Exception):
    """Ends lttvm. The message names the cause."""

    def __init__(self, message: str, status: int = FAILED) -> None:
        super().__init__(message)
        self.status = status
