// SPDX-License-Identifier: GPL-2.0
/*
 * Each change to an ftrace_ops walks every function of the kernel. So one of
 * them serves all our hooks, and a table leads from an address to its hook.
 */
#include <linux/ftrace.h>
#include <linux/slab.h>
#include <asm/syscall.h>

#include "compat.h"
#include "entry.h"
#include "port.h"

#if defined(CONFIG_DYNAMIC_FTRACE_WITH_ARGS) || defined(CONFIG_DYNAMIC_FTRACE_WITH_REGS)

#ifdef LTT_HAVE_FTRACE_ARGUMENT
#define argument(regs, n)	ftrace_regs_get_argument(regs, n)
#else
#define argument(fregs, n)	regs_get_kernel_argument(&(fregs)->regs, n)
#endif

/* Ftrace's call may follow a landing pad, and on arm64 another instruction. */
#define CALL_OFFSET_MAX		8
#define CALL_OFFSET_STEP	4

/* Open addressing, with room to spare. */
#define SLOTS			1024

static struct slot {
	unsigned long ip;
	const struct ltt_hook *hook;
} slots[SLOTS] __ro_after_init;

static unsigned int nr_places __ro_after_init;
static bool registered;

static __always_inline struct slot *slot_for(unsigned long ip)
{
	unsigned int i = ip / CALL_OFFSET_STEP % SLOTS;

	while (slots[i].ip != ip && slots[i].ip)
		i = (i + 1) % SLOTS;
	return &slots[i];
}

static void syscall_arguments(struct pt_regs *regs, unsigned long *args)
{
	unsigned int abi = ltt_syscall_abi(current, syscall_get_nr(current, regs)), i;

	ltt_current_arguments(regs, args);
	for (i = 0; i < LTT_HOOK_CALLER; i++)
		args[i] &= ltt_syscall_register_mask(abi);
}

/* No hook calls a function that is hooked, so this cannot recurse. */
static void dispatch(unsigned long ip, unsigned long caller, struct ftrace_ops *ops,
		     struct ftrace_regs *regs)
{
	const struct ltt_hook *hook = slot_for(ip)->hook;
	unsigned long args[LTT_HOOK_ARGS] = {
		argument(regs, 0), argument(regs, 1), argument(regs, 2),
		argument(regs, 3), argument(regs, 4), argument(regs, 5), caller
	};

	if (WARN_ON_ONCE(!hook))
		return;
	if (hook->flags & LTT_HOOK_SYSCALL)
		syscall_arguments((struct pt_regs *)args[0], args);
	preempt_disable_notrace();
	/* A thread may have been preempted on its way here for any length of time. */
	if (likely(READ_ONCE(hook->armed)))
		hook->entry(args);
	preempt_enable_notrace();
}

static struct ftrace_ops ops = {
	.func = dispatch,
	/* Permanent, so that the sysctl ftrace_enabled cannot silence the hooks. */
	.flags = FTRACE_OPS_FL_PERMANENT |
		 (IS_ENABLED(CONFIG_DYNAMIC_FTRACE_WITH_ARGS) ? 0 : FTRACE_OPS_FL_SAVE_REGS),
};

static bool is_entry_hook(const struct ltt_hook *hook)
{
	return hook->usable && hook->entry && !hook->leave;
}

/* On PREEMPT_RT, allocating memory and resolving a path may sleep. */
bool ltt_entry_hooks_possible(void)
{
	return !IS_ENABLED(CONFIG_PREEMPT_RT);
}

static void __init add_place(struct ltt_hook *hook, unsigned long place)
{
	unsigned long ip;

	if (ftrace_set_filter_ip(&ops, place, 0, 1) ||
	    WARN_ON(++nr_places * (CALL_OFFSET_MAX / CALL_OFFSET_STEP + 1) >= SLOTS)) {
		pr_info("ltt: ftrace cannot hook %ps\n", (void *)place);
		hook->usable = false;
		return;
	}
	for (ip = place; ip <= place + CALL_OFFSET_MAX; ip += CALL_OFFSET_STEP)
		*slot_for(ip) = (struct slot){ ip, hook };
}

/* A hook whose function ftrace does not know becomes unusable. */
void __init ltt_entry_hooks_init(struct ltt_hook *const *lists)
{
	struct ltt_hook *hook;
	unsigned int i;

	for_each_hook(hook, lists)
		for (i = 0; i < LTT_HOOK_PLACES && is_entry_hook(hook); i++)
			if (hook->places[i])
				add_place(hook, hook->places[i]);
}

void ltt_entry_hooks_exit(void)
{
	ftrace_free_filter(&ops);
}

static int set_places(struct ltt_hook *const *lists, u64 sites)
{
	unsigned long *places __free(kfree) = kcalloc(nr_places, sizeof(*places), GFP_KERNEL);
	unsigned int count = 0, i;
	struct ltt_hook *hook;

	if (!places)
		return -ENOMEM;
	for_each_hook(hook, lists)
		for (i = 0; i < LTT_HOOK_PLACES; i++)
			if (is_entry_hook(hook) && hook->sites & sites && hook->places[i])
				places[count++] = hook->places[i];
	return ftrace_set_filter_ips(&ops, places, count, 0, 1);
}

int ltt_entry_hooks_set(struct ltt_hook *const *lists, u64 sites)
{
	bool any = false, changed = false;
	struct ltt_hook *hook;
	int err;

	for_each_hook(hook, lists) {
		if (!is_entry_hook(hook))
			continue;
		any |= !!(hook->sites & sites);
		changed |= hook->armed != !!(hook->sites & sites);
	}
	if (!changed)
		return 0;

	/* To ftrace, an empty filter means every function. */
	if (any)
		err = set_places(lists, sites) ?: registered ? 0 : register_ftrace_function(&ops);
	else
		err = unregister_ftrace_function(&ops);
	if (err)
		return err;

	registered = any;
	for_each_hook(hook, lists)
		if (is_entry_hook(hook))
			WRITE_ONCE(hook->armed, hook->sites & sites);
	return 0;
}

#else

bool ltt_entry_hooks_possible(void)
{
	return false;
}

void __init ltt_entry_hooks_init(struct ltt_hook *const *lists)
{
}

void ltt_entry_hooks_exit(void)
{
}

int ltt_entry_hooks_set(struct ltt_hook *const *lists, u64 sites)
{
	return 0;
}

#endif
