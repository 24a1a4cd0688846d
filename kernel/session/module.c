// SPDX-License-Identifier: GPL-2.0
/* Hands the events to the tracer, and brings it up. */
#include <linux/module.h>

#include "boot.h"
#include "control.h"
#include "filter.h"
#include "peek/code.h"
#include "probes/common/events.h"
#include "probes/common/identity.h"
#include "schema/stack.h"
#include "source.h"
#include "statedump/code.h"
#include "statedump/files.h"
#include "statedump/mounts.h"
#include "statedump/threads.h"

static struct ltt_event *const *const groups[] __initconst = {
	ltt_identity_events,
	ltt_syscall_events,
	ltt_register_events,
	ltt_site_events,
#ifdef CONFIG_NET
	ltt_net_events,
#endif
	ltt_wait_events,
	ltt_sched_events,
	ltt_exec_identity_events,
	ltt_code_events,
	ltt_signal_events,
	ltt_irq_events,
#ifdef CONFIG_BLOCK
	ltt_block_events,
#endif
#ifdef CONFIG_CGROUPS
	ltt_cgroup_events,
#endif
#ifdef CONFIG_MODULES
	ltt_module_events,
#endif
	ltt_stack_events,
	ltt_filter_events,
	ltt_dump_thread_events,
	ltt_dump_file_events,
	ltt_dump_mount_events,
	ltt_dump_code_events,
};

/* An event that the source cannot give stays in the catalog, which says why. */
static int __init event_add(struct ltt_event *event)
{
	const struct ltt_bundle *bundle;
	u32 why;

	for (bundle = ltt_bundles; bundle->members; bundle++)
		if (bundle->members & event->member)
			event->bundle = bundle;
	if (event->tracepoint_name) {
		event->tracepoint = ltt_source_find(event->tracepoint_name, &why);
		if (!event->tracepoint)
			event->flags = (event->flags & ~LTT_EVENT_DEFAULT) | why;
	}
	return ltt_catalog_add(event);
}

static int __init catalog_fill(void)
{
	struct ltt_event *const *event;
	unsigned int i;
	int err = 0;

	ltt_identity_init();
	for (i = 0; i < ARRAY_SIZE(groups); i++)
		for (event = groups[i]; *event && !err; event++)
			err = event_add(*event);
	return err;
}

static int __init tracer_init(void)
{
	int err = ltt_source_init();

	if (err)
		return err;
	err = catalog_fill() ?: ltt_code_init();
	if (err)
		goto err_source;
	err = ltt_samplers_init();
	if (err)
		goto err_code;
	err = ltt_channels_init();
	if (err)
		goto err_samplers;
	return 0;

err_samplers:
	ltt_samplers_exit();
err_code:
	ltt_code_exit();
err_source:
	ltt_source_exit();
	return err;
}

#ifdef MODULE

static void tracer_exit(void)
{
	ltt_channels_exit();
	ltt_samplers_exit();
	ltt_code_exit();
	ltt_source_exit();
}

static int __init ltt_init(void)
{
	int err = tracer_init();

	if (err)
		return err;
	err = ltt_control_init();
	if (err) {
		tracer_exit();
		return err;
	}
	ltt_boot_start();
	return 0;
}
module_init(ltt_init);

/* Every session holds a reference to the module, so there is none. */
static void __exit ltt_exit(void)
{
	ltt_control_exit();
	tracer_exit();
}
module_exit(ltt_exit);

#else

static int tracer_error __initdata;

/* Before the other CPUs and any driver, and long before there can be a device. */
static int __init ltt_early_init(void)
{
	tracer_error = tracer_init();
	if (!tracer_error)
		ltt_boot_start();
	return tracer_error;
}
early_initcall(ltt_early_init);

static int __init ltt_init(void)
{
	return tracer_error ?: ltt_control_init();
}
device_initcall(ltt_init);

#endif /* MODULE */

MODULE_DESCRIPTION("System-wide tracer with CTF output");
MODULE_LICENSE("GPL");
