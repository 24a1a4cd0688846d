/* SPDX-License-Identifier: GPL-2.0 */
/* A few calls of each ABI, so that the record of the format does not follow the kernel's. */
{ { 0, "read" }, { 110, "getppid" }, { 257, "openat" }, { 272, "unshare" } },
{ { 3, "read" }, { 64, "getppid" } },
{ { __X32_SYSCALL_BIT + 110, "getppid" } },
