/* SPDX-License-Identifier: GPL-2.0 */
/* What the probes on the syscall pair share. */
#ifndef _LTT_PAIR_H
#define _LTT_PAIR_H

#include "probe.h"

/* The members of the two bundles; see struct ltt_bundle. */
#define LTT_BUNDLED_ENTRY	BIT(0)
#define LTT_BUNDLED_REGISTERS	BIT(1)
#define LTT_BUNDLED_EXIT	BIT(2)
#define LTT_BUNDLED_CREDENTIALS	BIT(3)
#define LTT_BUNDLED_NAMESPACES	BIT(4)
#define LTT_BUNDLED_ROOT	BIT(5)

#define LTT_BUNDLED_IDENTITY \
	(LTT_BUNDLED_CREDENTIALS | LTT_BUNDLED_NAMESPACES | LTT_BUNDLED_ROOT)

/* Where return hooks run in a trap, those that fire the pair have interrupts off. */
#define LTT_PAIR_IN_TRAPS	(LTT_STOCK && !IS_ENABLED(CONFIG_KPROBES_ON_FTRACE))

/*
 * Otherwise the pair fires where ptrace may sleep, so interrupts are known to be
 * on. A probe turns them off, and what it calls last turns them on again. That
 * call is then a jump, and the common case saves no registers.
 */
static __always_inline struct ltt_stream *pair_begin(void *data, unsigned long *flags)
{
	if (LTT_PAIR_IN_TRAPS) {
		local_irq_save(*flags);
	} else {
		lockdep_assert_irqs_enabled();
		local_irq_disable();
	}
	return ltt_this_stream(data);
}

static __always_inline void pair_end(unsigned long flags)
{
	if (LTT_PAIR_IN_TRAPS)
		local_irq_restore(flags);
	else
		local_irq_enable();
}

#endif /* _LTT_PAIR_H */
