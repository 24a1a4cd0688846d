/* SPDX-License-Identifier: GPL-2.0 */
/* The calls that 32-bit Arm numbers far above the rest. arm64 has some too. */
#ifndef _LTT_ARM_PRIVATE_CALLS_H
#define _LTT_ARM_PRIVATE_CALLS_H

#define LTT_ARM_PRIVATE_BASE	0x0f0000

/* They take the last slots, which no other number may then have. */
static __always_inline unsigned int ltt_arm_syscall_slot(unsigned int id)
{
	const unsigned int first = LTT_SYSCALL_SLOTS - 16;

	if (id >= LTT_ARM_PRIVATE_BASE)
		return id - LTT_ARM_PRIVATE_BASE + first;
	return id < first ? id : LTT_SYSCALL_SLOTS;
}

#endif /* _LTT_ARM_PRIVATE_CALLS_H */
