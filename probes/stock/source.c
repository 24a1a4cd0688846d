// SPDX-License-Identifier: GPL-2.0
/* The source on a stock kernel: it arms the hooks that the sites with probes need. */
#include <linux/mutex.h>

#include "call.h"
#include "hooks/btf.h"
#include "hooks/entry.h"
#include "hooks/return.h"
#include "hooks/verify.h"
#include "lists.h"
#include "session/source.h"

static struct ltt_hook *const lists[] = {
	ltt_syscall_hooks, ltt_mode_hooks, ltt_open_hooks, ltt_descriptor_hooks, ltt_io_hooks,
	ltt_stat_hooks, ltt_path_hooks, ltt_exec_hooks, ltt_mount_hooks,
#ifdef CONFIG_AIO
	ltt_aio_hooks,
#endif
#ifdef CONFIG_SYSVIPC
	ltt_ipc_hooks,
#endif
#ifdef CONFIG_NET
	ltt_net_hooks, ltt_datagram_hooks,
#endif
#ifdef CONFIG_IO_URING
	ltt_uring_hooks,
#endif
	NULL
};

/* No hook fires these. The trap pair, for one, lies in code that cannot be hooked. */
static u64 sites_needing_patches __ro_after_init = ~(SITE(ltt_mark) | SITES_ADDED);
static u64 sites_without_hook __ro_after_init;

static DEFINE_MUTEX(hooks_lock);
static bool threads_in_use;

static bool __init hook_is_missed(const struct ltt_hook *hook)
{
	if (hook->usable || hook->flags & LTT_HOOK_OPTIONAL)
		return false;
	if (hook->flags & LTT_HOOK_FALLBACK)
		return !hook[-1].usable;
	return !(hook[1].flags & LTT_HOOK_FALLBACK);
}

int __init ltt_source_init(void)
{
	struct ltt_hook *hook;
	int err;

	ltt_threads_init();
	ltt_btf_open();
	err = ltt_hooks_verify(lists);
	sites_without_hook = ltt_mount_init();
	if (IS_ENABLED(CONFIG_IO_URING))
		ltt_uring_init();
	ltt_btf_close();
	if (err)
		return err;

	ltt_entry_hooks_init(lists);
	for_each_hook(hook, lists) {
		if (!(hook->flags & LTT_HOOK_BASE))
			sites_needing_patches &= ~hook->sites;
		if (hook_is_missed(hook))
			sites_without_hook |= hook->sites;
	}
	return 0;
}

/* Every session has ended, and has left no hook armed. */
void ltt_source_exit(void)
{
	WARN_ON(ltt_source_update());
	ltt_entry_hooks_exit();
}

struct tracepoint *ltt_source_find(const char *name, u32 *why)
{
	unsigned int site;

	*why = LTT_EVENT_NO_HOOK;
	if (!strcmp(name, LTT_SOURCE_MISS))
		return ltt_miss_tracepoint;
	for (site = 0; site < LTT_NR_SITES; site++) {
		if (strcmp(name, ltt_sites[site]->name))
			continue;
		if (BIT_ULL(site) & sites_needing_patches)
			*why = LTT_EVENT_NEEDS_PATCHES;
		else if (!(BIT_ULL(site) & sites_without_hook) && !ltt_is_shunned(name))
			return ltt_sites[site];
		return NULL;
	}
	return ltt_kernel_tracepoint(name);
}

bool ltt_source_missed(u64 missed, const struct tracepoint *tracepoint)
{
	for (; missed; missed &= missed - 1)
		if (ltt_sites[__ffs64(missed)] == tracepoint)
			return true;
	return false;
}

static u64 sites_with_probes(void)
{
	unsigned int site;
	u64 sites = 0;

	for (site = 0; site < LTT_NR_SITES; site++)
		if (rcu_access_pointer(ltt_sites[site]->funcs))
			sites |= BIT_ULL(site);
	return sites;
}

static bool is_needed(const struct ltt_hook *hook, u64 sites)
{
	return hook->usable && hook->sites & sites;
}

static int arm_taps(u64 sites, u32 base)
{
	struct ltt_hook *hook;
	int err;

	for_each_hook(hook, lists) {
		if (!hook->probe || hook->armed || !is_needed(hook, sites) ||
		    (hook->flags & LTT_HOOK_BASE) != base)
			continue;
		err = tracepoint_probe_register(hook->tracepoint, hook->probe, NULL);
		if (err)
			return err;
		hook->armed = true;
	}
	return 0;
}

static void disarm_taps(u64 sites, u32 base)
{
	struct ltt_hook *hook;

	for_each_hook(hook, lists) {
		if (!hook->probe || !hook->armed || is_needed(hook, sites) ||
		    (hook->flags & LTT_HOOK_BASE) != base)
			continue;
		tracepoint_probe_unregister(hook->tracepoint, hook->probe, NULL);
		hook->armed = false;
	}
}

static int arm_return_hooks(u64 sites)
{
	struct ltt_hook *hook;
	int err;

	for_each_hook(hook, lists) {
		if (!hook->leave || hook->armed || !is_needed(hook, sites))
			continue;
		WRITE_ONCE(hook->generation, hook->generation + 1);
		err = ltt_return_hook_arm(hook);
		if (err)
			return err;
		hook->armed = true;
	}
	return 0;
}

static void end_call(struct ltt_thread *thread)
{
	ltt_call_drop(&thread->call);
}

/* What ends a pair or a call is armed before what begins it, and disarmed after. */
int ltt_source_update(void)
{
	u64 sites;
	int err;

	guard(mutex)(&hooks_lock);
	sites = sites_with_probes();
	threads_in_use |= !!(sites & SITES_THREAD);

	disarm_taps(sites, 0);
	err = arm_taps(sites, LTT_HOOK_BASE) ?: arm_return_hooks(sites) ?:
	      ltt_entry_hooks_set(lists, sites) ?: arm_taps(sites, 0);
	/* Entry hooks may still be armed, and they rely on the others. */
	if (err)
		return err;
	ltt_return_hooks_disarm(lists, sites);
	disarm_taps(sites, LTT_HOOK_BASE);

	if (threads_in_use && !(sites & SITES_THREAD)) {
		tracepoint_synchronize_unregister();
		synchronize_rcu();
		ltt_threads_clear(end_call);
		threads_in_use = false;
	}
	return 0;
}
