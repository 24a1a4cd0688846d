// SPDX-License-Identifier: GPL-2.0
/* Calls with known registers, of which only those that the call has must be recorded. */
#include "truth.h"

#define JUNK	0x77L
#define NARROW	(sizeof(long) == 8 ? (long)((1ULL << 47) - 1) : 0x7fffffffL)

int main(void)
{
	topic("registers");
	CALL(getppid, JUNK, JUNK);
	FAIL(EBADF, fsync, -1L, JUNK, JUNK);
	/* This is how babeltrace2 prints -1 in hexadecimal. */
	expect("syscall_registers arg0=0xffffffffffff");
	CALL(getpgid, 0L, JUNK);
	expect("syscall_registers arg0=0");
	FAIL(EBADF, read, 999L, 0L, 0L, JUNK);
	expect("syscall_registers arg0=999");
	FAIL(EBADF, read, 999L, 0L, NARROW, JUNK);
	expect("syscall_registers arg0=999 arg1=0 arg2=%ld", NARROW);
	FAIL(EBADF, flock, 999L, 2L, JUNK);
	expect("syscall_registers arg0=999 arg1=2");
	FAIL(EBADF, setsockopt, 999L, 1L, 2L, 3L, 4L, JUNK);
	expect("syscall_registers arg0=999 arg1=1 arg2=2 arg3=3 arg4=4");
	FAIL(EBADF, splice, 999L, 0L, 998L, 0L, 4L, 5L);
	expect("syscall_registers arg0=999 arg1=0 arg2=998 arg3=0 arg4=4 arg5=5");
	if (sizeof(long) == 8) {
		FAIL(EBADF, read, 999L, 0L, NARROW + 1UL);
		expect("syscall_registers arg0=999 arg1=0 arg2=%lu", NARROW + 1UL);
	}
	return 0;
}
