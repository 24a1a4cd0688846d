/* SPDX-License-Identifier: GPL-2.0 */
/* What the tracer knows of 32-bit Arm. See port.h. */
#ifndef _LTT_ARCH_H
#define _LTT_ARCH_H

#include "private_calls.h"

#define LTT_NR_ABIS		1
#define LTT_FOR_EACH_ABI(op)	op(0, "arm")

#define ltt_syscall_abi(task, id)	0
#define ltt_syscall_slot(abi, id)	ltt_arm_syscall_slot(id)
#define ltt_first_register(regs)	((regs)->ARM_r0)

/* A trap leaves the last call's number in place, but saves -1 as the old r0. */
#define ltt_regs_of_syscall(regs)	((regs)->ARM_ORIG_r0 != -1 || (regs)->ARM_r0 == -1)

/*
 * The unwind tables are exact only at calls. From a sample elsewhere, the
 * unwinder may take any register or stack word for the return address.
 */
bool ltt_may_be_caller(unsigned long address);
#define ltt_may_be_caller		ltt_may_be_caller

/* No ltt_cycles(): reading the generic timer traps on a CPU that has none. */

#endif /* _LTT_ARCH_H */
