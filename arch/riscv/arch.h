/* SPDX-License-Identifier: GPL-2.0 */
/* What the tracer knows of 64-bit RISC-V. See port.h. */
#ifndef _LTT_ARCH_H
#define _LTT_ARCH_H

#include <asm/timex.h>

#define LTT_NR_ABIS		2
#define LTT_FOR_EACH_ABI(op)	PARAMS(op(0, "riscv64") op(1, "riscv32"))
#define LTT_TIF_COMPAT		TIF_32BIT

/* syscall_get_nr() gives a7 whatever the trap. */
#define ltt_regs_of_syscall(regs)	((regs)->cause == EXC_SYSCALL)

#define ltt_cycles()		get_cycles64()
#define ltt_cycles_drive(clock)	((clock)->vdso_clock_mode == VDSO_CLOCKMODE_ARCHTIMER)

#endif /* _LTT_ARCH_H */
