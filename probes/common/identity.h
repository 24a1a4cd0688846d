/* SPDX-License-Identifier: GPL-2.0 */
/* The events of identity.c, for the probe that writes them together with a call's exit. */
#ifndef _LTT_PROBES_IDENTITY_H
#define _LTT_PROBES_IDENTITY_H

#include <linux/ptrace.h>
#include <linux/sched/task_stack.h>

#include "port.h"

/* A power of two, so that any number can be folded into it. */
#define LTT_IDENTITY_FOLD	1024

/* By folded number: whether that call changes a thread's identity in some ABI. */
extern bool ltt_identity_calls[LTT_IDENTITY_FOLD];

static __always_inline bool ltt_identity_may_change(void)
{
	return ltt_identity_calls[(unsigned int)ltt_current_syscall(current_pt_regs()) %
				  LTT_IDENTITY_FOLD];
}

void ltt_identity_init(void);

/* At the exit of a call, write those of the LTT_BUNDLED_* in @wanted that it may have changed. */
void ltt_identity_write(void *data, long ret, u32 wanted);

#endif /* _LTT_PROBES_IDENTITY_H */
