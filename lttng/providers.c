// SPDX-License-Identifier: GPL-2.0
/*
 * LTTng takes events in providers, and demands that each event's name begin with
 * its provider's. So there is one for each first word: fs, kernel, net...
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/module.h>
#include <linux/slab.h>

#include "bridge.h"

struct provider {
	struct list_head node;
	struct lttng_kernel_probe_desc desc;
	const struct lttng_kernel_event_desc *events[];
};

static LIST_HEAD(providers);

static size_t __init prefix_length(unsigned int event)
{
	return strcspn(ltt_bridge_events[event]->event_name, "_");
}

static bool __init same_provider(unsigned int a, unsigned int b)
{
	return !strncmp(ltt_bridge_events[a]->event_name, ltt_bridge_events[b]->event_name,
			prefix_length(a) + 1);
}

static bool __init first_of_provider(unsigned int event)
{
	unsigned int i;

	for (i = 0; i < event; i++)
		if (same_provider(i, event))
			return false;
	return true;
}

static void provider_free(struct provider *provider)
{
	kfree(provider->desc.provider_name);
	kfree(provider);
}

static int __init provider_add(unsigned int first)
{
	struct lttng_kernel_probe_desc *desc;
	struct provider *provider;
	unsigned int i;
	int err;

	provider = kzalloc(struct_size(provider, events, ltt_bridge_nr_events), GFP_KERNEL);
	if (!provider)
		return -ENOMEM;
	desc = &provider->desc;
	desc->event_desc = provider->events;
	for (i = first; i < ltt_bridge_nr_events; i++)
		if (same_provider(first, i))
			provider->events[desc->nr_events++] = ltt_bridge_events[i];
	desc->provider_name = kstrndup(provider->events[0]->event_name, prefix_length(first),
				       GFP_KERNEL);

	err = desc->provider_name ? lttng_kernel_probe_register(desc) : -ENOMEM;
	if (!err) {
		list_add(&provider->node, &providers);
		return 0;
	}
	/* The other providers are of use without this one. */
	if (err == -EEXIST) {
		pr_warn("ltt's %s_* events are left out; load this module before lttng-probe-%s\n",
			desc->provider_name, desc->provider_name);
		err = 0;
	}
	provider_free(provider);
	return err;
}

static void bridge_exit(void)
{
	struct provider *provider, *next;

	list_for_each_entry_safe(provider, next, &providers, node) {
		lttng_kernel_probe_unregister(&provider->desc);
		provider_free(provider);
	}
}
module_exit(bridge_exit);

static int __init bridge_init(void)
{
	unsigned int i;
	int err = 0;

	ltt_bridge_enums_init();
	for (i = 0; i < ltt_bridge_nr_events && !err; i++)
		if (first_of_provider(i))
			err = provider_add(i);
	if (err)
		bridge_exit();
	return err;
}
module_init(bridge_init);

MODULE_DESCRIPTION("LTTng probes for ltt's tracepoints");
MODULE_LICENSE("GPL");
