// SPDX-License-Identifier: GPL-2.0
/* Waking a consumer is deferred, since the writer may hold a run queue's lock. */
#include <linux/sched/isolation.h>
#include <linux/tick.h>

#include "wakeup.h"

static void wake_from_worker(struct work_struct *work)
{
	wake_up_interruptible(&container_of(work, struct ltt_wakeup, rt_work)->wait);
}

/*
 * On PREEMPT_RT a wait queue's lock sleeps. The irq_work thread will not do, as
 * a CPU that goes offline parks it with its work still pending.
 */
static void wake_from_interrupt(struct irq_work *work)
{
	struct ltt_wakeup *wakeup = container_of(work, struct ltt_wakeup, work);

	if (IS_ENABLED(CONFIG_PREEMPT_RT))
		queue_work(system_highpri_wq, &wakeup->rt_work);
	else
		wake_up_interruptible(&wakeup->wait);
}

static void wake_forwarded(void *data)
{
	struct ltt_wakeup *wakeup = data;

	/* A full barrier: the consumer will see the packets of all who found this set. */
	atomic_xchg(&wakeup->forwarding, 0);
	irq_work_queue(&wakeup->work);
}

/* An irq_work would interrupt this CPU. Interrupt one that is not isolated instead. */
static bool forward_wakeup(struct ltt_wakeup *wakeup)
{
	unsigned int cpu = cpumask_first_and(housekeeping_cpumask(HK_TYPE_TICK), cpu_online_mask);

	if (atomic_xchg(&wakeup->forwarding, 1) ||
	    !smp_call_function_single_async(cpu, &wakeup->forward))
		return true;
	atomic_set(&wakeup->forwarding, 0);
	return false;
}

void ltt_wake(struct ltt_wakeup *wakeup)
{
	/* The caller's barrier pairs with the one in control_poll(). */
	if (!waitqueue_active(&wakeup->wait))
		return;
	/* An NMI may not interrupt another CPU. */
	if (!tick_nohz_full_cpu(smp_processor_id()) || in_nmi() || !forward_wakeup(wakeup))
		irq_work_queue(&wakeup->work);
}

void ltt_wakeup_init(struct ltt_wakeup *wakeup)
{
	init_waitqueue_head(&wakeup->wait);
	/* Both run in an interrupt, but lockdep lets a hard one take only raw locks. */
	wakeup->work = IS_ENABLED(CONFIG_PREEMPT_RT) ? IRQ_WORK_INIT_HARD(wake_from_interrupt) :
						       IRQ_WORK_INIT(wake_from_interrupt);
	INIT_CSD(&wakeup->forward, wake_forwarded, wakeup);
	INIT_WORK(&wakeup->rt_work, wake_from_worker);
}

/* No probe may still be running. */
void ltt_wakeup_destroy(struct ltt_wakeup *wakeup)
{
	if (tick_nohz_full_enabled()) {
		while (atomic_read(&wakeup->forwarding))
			cond_resched();
		/* For the rest of wake_forwarded(), which runs in an interrupt. */
		synchronize_rcu();
	}
	irq_work_sync(&wakeup->work);
	cancel_work_sync(&wakeup->rt_work);
}
