// SPDX-License-Identifier: GPL-2.0
/* Interrupt handlers and softirqs. */
#include <linux/interrupt.h>
#include <trace/events/irq.h>
#include <trace/events/timer.h>
#include <asm/irq_regs.h>

#include "probe.h"

static const struct ltt_label softirqs[] = {
	{ HI_SOFTIRQ, "HI" },
	{ TIMER_SOFTIRQ, "TIMER" },
	{ NET_TX_SOFTIRQ, "NET_TX" },
	{ NET_RX_SOFTIRQ, "NET_RX" },
	{ BLOCK_SOFTIRQ, "BLOCK" },
	{ IRQ_POLL_SOFTIRQ, "IRQ_POLL" },
	{ TASKLET_SOFTIRQ, "TASKLET" },
	{ SCHED_SOFTIRQ, "SCHED" },
	{ HRTIMER_SOFTIRQ, "HRTIMER" },
	{ RCU_SOFTIRQ, "RCU" },
	{ }
};

LTT_PROBE(irq_handler_entry, irq_handler_entry, LTT_SCOPE_CPU,
	"A device's interrupt handler was called",
	TP_PROTO(int irq, struct irqaction *action),
	TP_ARGS(irq, action),
	ltt_int(s32, irq, irq),
	ltt_text(name, action->name ?: "", LTT_IRQ_NAME_SIZE))

LTT_PROBE(irq_handler_exit, irq_handler_exit, LTT_SCOPE_CPU,
	"A device's interrupt handler returned; ret is 0 if the interrupt was not its own",
	TP_PROTO(int irq, struct irqaction *action, int ret),
	TP_ARGS(irq, action, ret),
	ltt_int(s32, irq, irq),
	ltt_int(u8, ret, ret))

static __always_inline bool interrupted_user_mode(void)
{
	struct pt_regs *regs = get_irq_regs();

	return in_hardirq() && regs && user_mode(regs);
}

/* Without the trap pair, nothing else shows the mode of a thread that only computes. */
LTT_PROBE(kernel_user_tick, hrtimer_expire_entry, interrupted_user_mode() && LTT_SCOPE_TASK,
	"A timer expired in an interrupt that came from user mode",
	TP_PROTO(struct hrtimer *timer, LTT_HRTIMER_NOW),
	TP_ARGS(timer, now),
	ltt_hex(u64, ip, instruction_pointer(get_irq_regs())))

#define LTT_SOFTIRQ(event, description)					\
	LTT_PROBE(event, event, LTT_SCOPE_CPU, description,		\
		TP_PROTO(unsigned int vec),				\
		TP_ARGS(vec),						\
		ltt_enum(u8, softirqs, vec, vec))

LTT_SOFTIRQ(softirq_raise, "A softirq was asked for")
LTT_SOFTIRQ(softirq_entry, "A softirq began")
LTT_SOFTIRQ(softirq_exit, "A softirq ended")

struct ltt_event *const ltt_irq_events[] = {
	&ltt_event_irq_handler_entry,
	&ltt_event_irq_handler_exit,
	&ltt_event_softirq_raise,
	&ltt_event_softirq_entry,
	&ltt_event_softirq_exit,
	&ltt_event_kernel_user_tick,
	NULL
};
