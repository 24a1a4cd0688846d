/* SPDX-License-Identifier: GPL-2.0 */
/* What the tracer knows of s390. See port.h. */
#ifndef _LTT_ARCH_H
#define _LTT_ARCH_H

#define LTT_NR_ABIS		2
#define LTT_FOR_EACH_ABI(op)	PARAMS(op(0, "s390x") op(1, "s390"))
#define LTT_TIF_COMPAT		TIF_31BIT

/* syscall_get_nr() gives -1 in a new thread, which inherits the number but not the flags. */
#define ltt_current_syscall(regs)	((int)((regs)->int_code & 0xffff))

/* No ltt_cycles(): the clock source steers the TOD clock's value as it reads it. */

#endif /* _LTT_ARCH_H */
