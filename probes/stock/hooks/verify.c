// SPDX-License-Identifier: GPL-2.0
/*
 * A function can be missing, can have other parameters than we expect, or can
 * exist and never run, because the compiler has put a copy of it in its caller.
 * A hook on it would then be wrong or silent, so each is checked for all three.
 */
#include <linux/slab.h>

#include "btf.h"
#include "compat.h"
#include "entry.h"
#include "machine.h"
#include "symbol.h"
#include "verify.h"

/* What is looked up for each hook. */
enum { FIRST, SECOND, VIA, NR_NAMES };

#define NAME_SIZE	64

struct candidate {
	char text[NR_NAMES][NAME_SIZE];
};

static void __init name_candidates(const struct ltt_hook *hook, struct candidate *buffer,
				   const char **names)
{
	static const char *const prefixes[LTT_HOOK_PLACES] __initconst = { LTT_SYSCALL_PREFIXES };
	unsigned int i;

	for (i = FIRST; i <= SECOND && !hook->probe; i++) {
		if (!(hook->flags & LTT_HOOK_SYSCALL)) {
			names[i] = hook->names[i];
		} else if (prefixes[i]) {
			snprintf(buffer->text[i], NAME_SIZE, "%s%s", prefixes[i], hook->names[0]);
			names[i] = buffer->text[i];
		}
	}
	names[VIA] = hook->via;
	if (hook->via && str_has_prefix(hook->via, "sys_")) {
		snprintf(buffer->text[VIA], NAME_SIZE, "%s%s", prefixes[0], hook->via);
		names[VIA] = buffer->text[VIA];
	}
}

/* NULL if the function of this name will do; else why not. */
static const char *__init check_function(const struct ltt_hook *hook, const char *name,
					 unsigned long address, unsigned long via)
{
	if (!address || ltt_is_shunned(name))
		return "is absent";
	if (hook->parameters && !ltt_btf_fits(name, hook->parameters))
		return "has unexpected parameters";
	if (hook->via && !(via && ltt_symbol_reaches(via, address)))
		return "is not called where it should be";
	return NULL;
}

static const char *__init check_hook(struct ltt_hook *hook, const unsigned long *addresses)
{
	const char *fault = NULL, *found;
	unsigned int i;

	if (hook->probe) {
		hook->tracepoint = ltt_kernel_tracepoint(hook->names[0]);
		return hook->tracepoint ? NULL : "is absent";
	}
	if (!ltt_entry_hooks_possible() || (hook->leave && !IS_ENABLED(CONFIG_KRETPROBES)))
		return "cannot be hooked in this kernel's configuration";
	if (hook->flags & LTT_HOOK_SYSCALL) {
		memcpy(hook->places, addresses, sizeof(hook->places));
		return check_function(hook, hook->names[0], addresses[FIRST], 0);
	}
	for (i = FIRST; i <= SECOND && hook->names[i]; i++) {
		found = check_function(hook, hook->names[i], addresses[i], addresses[VIA]);
		if (!found) {
			hook->places[0] = addresses[i];
			return NULL;
		}
		if (!fault || addresses[i])
			fault = found;
	}
	return fault;
}

static void __init check_hooks(struct ltt_hook *const *lists, const unsigned long *addresses)
{
	struct ltt_hook *hook;
	const char *fault;

	for_each_hook(hook, lists) {
		if (!(hook->flags & LTT_HOOK_FALLBACK && hook[-1].usable)) {
			fault = check_hook(hook, addresses);
			hook->usable = !fault;
			if (fault && !(hook->flags & LTT_HOOK_OPTIONAL) &&
			    !(hook[1].flags & LTT_HOOK_FALLBACK))
				pr_info("ltt: %s %s\n", hook->names[0], fault);
		}
		addresses += NR_NAMES;
	}
}

int __init ltt_hooks_verify(struct ltt_hook *const *lists)
{
	struct candidate *buffers;
	unsigned long *addresses;
	unsigned int count = 0;
	struct ltt_hook *hook;
	const char **names;
	int err = -ENOMEM;

	for_each_hook(hook, lists)
		count++;
	buffers = kvcalloc(count, sizeof(*buffers), GFP_KERNEL);
	names = kvcalloc(count, NR_NAMES * sizeof(*names), GFP_KERNEL);
	addresses = kvcalloc(count, NR_NAMES * sizeof(*addresses), GFP_KERNEL);
	if (!buffers || !names || !addresses)
		goto out;

	count = 0;
	for_each_hook(hook, lists) {
		name_candidates(hook, &buffers[count], &names[count * NR_NAMES]);
		count++;
	}
	err = ltt_symbols_find(names, addresses, count * NR_NAMES);
	if (!err)
		check_hooks(lists, addresses);
out:
	kvfree(addresses);
	kvfree(names);
	kvfree(buffers);
	return err;
}
