/* SPDX-License-Identifier: GPL-2.0 */
/* Reading the current thread's stacks. In any context, with interrupts off. */
#ifndef _LTT_PEEK_UNWIND_H
#define _LTT_PEEK_UNWIND_H

#include "schema/stack.h"

struct pt_regs;

/*
 * @regs is what an interrupt or an NMI has interrupted, or NULL for the caller. @depth is how
 * many bytes of the user stack to search. Without @kernel, the kernel's stack is left empty.
 */
void ltt_stack_read(struct ltt_stack *stack, struct pt_regs *regs, bool kernel, u32 depth);

#endif /* _LTT_PEEK_UNWIND_H */
