/* SPDX-License-Identifier: GPL-2.0 */
/* What the tracer knows of 64-bit POWER. See port.h. */
#ifndef _LTT_ARCH_H
#define _LTT_ARCH_H

#include <asm/timex.h>

#define LTT_NR_ABIS		2
#define LTT_FOR_EACH_ABI(op)	PARAMS(op(0, "ppc64") op(1, "ppc"))
#define LTT_TIF_COMPAT		TIF_32BIT

#define ltt_first_register(regs)	((regs)->gpr[3])

#define ltt_cycles()		get_cycles()
#define ltt_cycles_drive(clock)	((clock)->vdso_clock_mode == VDSO_CLOCKMODE_ARCHTIMER)

#endif /* _LTT_ARCH_H */
