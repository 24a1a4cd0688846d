/* SPDX-License-Identifier: GPL-2.0 */
/* Waking a session's consumer, from a probe in any context. */
#ifndef _LTT_WAKEUP_H
#define _LTT_WAKEUP_H

#include <linux/irq_work.h>
#include <linux/smp.h>
#include <linux/wait.h>
#include <linux/workqueue.h>

struct ltt_wakeup {
	wait_queue_head_t wait;
	struct irq_work work;
	struct work_struct rt_work;
	call_single_data_t forward;	/* from a nohz_full CPU to another */
	atomic_t forwarding;
};

/*
 * With interrupts off. The caller has just passed a full barrier, which pairs
 * with the one in control_poll().
 */
void ltt_wake(struct ltt_wakeup *wakeup);

void ltt_wakeup_init(struct ltt_wakeup *wakeup);
void ltt_wakeup_destroy(struct ltt_wakeup *wakeup);

#endif /* _LTT_WAKEUP_H */
