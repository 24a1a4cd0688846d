// SPDX-License-Identifier: GPL-2.0
/*
 * A kretprobe takes an instance from its pool for each call in progress. When
 * the pool is empty it runs no handler at all, and only raises a counter. A loss
 * must be counted at its own time and on its own CPU, so we put a handler of
 * ours around the kretprobe's, and see there whether an instance was taken.
 */
#include <linux/kprobes.h>
#include <linux/module.h>
#include <linux/slab.h>

#include "machine.h"
#include "probes/stock/sites.h"
#include "return.h"

#define HOOKS_MAX	16

static unsigned int pool = 1024;
module_param(pool, uint, 0644);
MODULE_PARM_DESC(pool, "Calls that each return hook can follow at once (default: 1024)");

struct ltt_return {
	struct kretprobe probe;
	struct ltt_hook *hook;
	kprobe_pre_handler_t take_instance;
	unsigned long skipped;		/* as much of kp.nmissed as has been counted */
};

/* The arguments of the call that needs an instance. Kprobes do not nest on a CPU. */
static DEFINE_PER_CPU(const unsigned long *, waiting);

static int before_entry(struct kprobe *kprobe, struct pt_regs *regs)
{
	struct ltt_return *self = container_of(kprobe, struct ltt_return, probe.kp);
	const unsigned long args[LTT_HOOK_ARGS] = {
		regs_get_kernel_argument(regs, 0), regs_get_kernel_argument(regs, 1),
		regs_get_kernel_argument(regs, 2), regs_get_kernel_argument(regs, 3),
		regs_get_kernel_argument(regs, 4), regs_get_kernel_argument(regs, 5),
		ltt_return_address(regs)
	};
	unsigned long skipped = READ_ONCE(kprobe->nmissed);

	/* The kernel skips a kprobe that is hit inside another's handler. */
	if (unlikely(skipped != READ_ONCE(self->skipped)) &&
	    xchg(&self->skipped, skipped) != skipped)
		ltt_miss(self->hook->sites);

	if (!self->hook->wants(args))
		return 0;
	__this_cpu_write(waiting, args);
	self->take_instance(kprobe, regs);
	if (__this_cpu_read(waiting)) {
		__this_cpu_write(waiting, NULL);
		ltt_miss(self->hook->sites);
	} else if (self->hook->entry) {
		self->hook->entry(args);
	}
	return 0;
}

static int on_instance(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	const unsigned long *args = __this_cpu_read(waiting);

	/* The probe has only just been registered, and before_entry() is not in place. */
	if (!args)
		return 1;
	memcpy(instance->data, args, LTT_HOOK_ARGS * sizeof(*args));
	__this_cpu_write(waiting, NULL);
	return 0;
}

static int on_return(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	struct kretprobe *probe = get_kretprobe(instance);

	if (probe)
		container_of(probe, struct ltt_return, probe)->hook->leave((void *)instance->data,
									   regs_return_value(regs));
	return 0;
}

int ltt_return_hook_arm(struct ltt_hook *hook)
{
	struct ltt_return *self = kzalloc(sizeof(*self), GFP_KERNEL);
	int err;

	if (!self)
		return -ENOMEM;
	self->hook = hook;
	self->probe.kp.addr = (kprobe_opcode_t *)hook->places[0];
	self->probe.entry_handler = on_instance;
	self->probe.handler = on_return;
	self->probe.data_size = LTT_HOOK_ARGS * sizeof(long);
	self->probe.maxactive = clamp(READ_ONCE(pool), 1U, 1U << 16);
	err = register_kretprobe(&self->probe);
	if (err) {
		kfree(self);
		return err;
	}
	hook->armed_return = self;
	self->take_instance = self->probe.kp.pre_handler;
	/* Publish take_instance. A handler's use of it depends on this pointer. */
	smp_store_release(&self->probe.kp.pre_handler, before_entry);
	return 0;
}

/* All in one call, which then waits for a single grace period. */
void ltt_return_hooks_disarm(struct ltt_hook *const *lists, u64 sites)
{
	struct kretprobe *probes[HOOKS_MAX];
	struct ltt_hook *hook;
	int count = 0;

	for_each_hook(hook, lists) {
		if (!hook->armed_return || hook->sites & sites || WARN_ON(count == HOOKS_MAX))
			continue;
		probes[count++] = &hook->armed_return->probe;
		hook->armed_return = NULL;
		hook->armed = false;
	}
	unregister_kretprobes(probes, count);
	while (count--)
		kfree(container_of(probes[count], struct ltt_return, probe));
}
