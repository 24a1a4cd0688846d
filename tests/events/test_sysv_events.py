# SPDX-License-Identifier: GPL-2.0
"""System V IPC."""

from harness.checks import covers
from harness.truth import record


@covers("ipc_msg_create", "ipc_sem_create", "ipc_shm_create")
def test_each_key_is_tied_to_its_id(guest):
    record(guest, "sysv_ops").check("sysv")
