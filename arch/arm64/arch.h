/* SPDX-License-Identifier: GPL-2.0 */
/* What the tracer knows of arm64. See port.h. */
#ifndef _LTT_ARCH_H
#define _LTT_ARCH_H

#include <asm/arch_timer.h>

#include "../arm/private_calls.h"

#define LTT_NR_ABIS		2
#define LTT_FOR_EACH_ABI(op)	PARAMS(op(0, "arm64") op(1, "arm"))
#define LTT_TIF_COMPAT		TIF_32BIT

#define ltt_syscall_slot(abi, id)	((abi) ? ltt_arm_syscall_slot(id) : (id))
#define ltt_first_register(saved)	((saved)->regs[0])

#define ltt_frame_pointer(regs)		frame_pointer(regs)
#define ltt_link_register(regs)		procedure_link_pointer(regs)
#define ltt_regs_are_native(regs)	(!compat_user_mode(regs))
#define ltt_strip_pointer(word)		((word) & ~GENMASK(54, 48))

/*
 * __arch_counter_get_cntvct() also orders the read before later loads, for a
 * seqcount's sake. A line that is one update old serves us as well.
 */
static __always_inline u64 ltt_cycles(void)
{
	u64 cycles;

	asm volatile(ALTERNATIVE("isb; mrs %0, cntvct_el0",
				 "nop;" __mrs_s("%0", SYS_CNTVCTSS_EL0), ARM64_HAS_ECV)
		     : "=r" (cycles));
	return cycles;
}

#define ltt_cycles		ltt_cycles
/* A timer with an erratum has no vDSO mode, and so is left to the kernel. */
#define ltt_cycles_drive(clock)	((clock)->vdso_clock_mode != VDSO_CLOCKMODE_NONE)

#endif /* _LTT_ARCH_H */
