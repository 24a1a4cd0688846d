// SPDX-License-Identifier: GPL-2.0
/* Hands the events to the tracer, and brings it up. */
#include <linux/module.h>

#include "dump.h"
#include "probe.h"
#include "session.h"

static struct ltt_event *const *const groups[] __initconst = {
	ltt_syscall_events,
	ltt_site_events,
#ifdef CONFIG_NET
	ltt_net_events,
#endif
	ltt_sched_events,
	ltt_signal_events,
	ltt_irq_events,
#ifdef CONFIG_BLOCK
	ltt_block_events,
#endif
#ifdef CONFIG_CGROUPS
	ltt_cgroup_events,
#endif
	ltt_filter_events,
	ltt_statedump_events,
	ltt_fs_dump_events,
};

static int __init tracer_init(void)
{
	unsigned int i;
	int err;

	for (i = 0; i < ARRAY_SIZE(groups); i++) {
		err = ltt_catalog_add(groups[i]);
		if (err)
			return err;
	}
	ltt_catalog.dump = ltt_statedump;
	return ltt_channels_init();
}

#ifdef MODULE

static int __init ltt_init(void)
{
	int err = tracer_init();

	if (err)
		return err;
	err = ltt_control_init();
	if (err) {
		ltt_channels_exit();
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
	ltt_channels_exit();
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
