/* SPDX-License-Identifier: GPL-2.0 */
/* What the tracer knows of s390. See port.h. */
#ifndef _LTT_ARCH_H
#define _LTT_ARCH_H

#define LTT_NR_ABIS		2
#define LTT_FOR_EACH_ABI(op)	PARAMS(op(0, "s390x") op(1, "s390"))
#define LTT_TIF_COMPAT		TIF_31BIT

/* No ltt_cycles(): the clock source steers the TOD clock's value as it reads it. */

#endif /* _LTT_ARCH_H */
