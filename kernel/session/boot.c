// SPDX-License-Identifier: GPL-2.0
/* A session that the kernel's command line starts, and a consumer adopts later. */
#include <linux/glob.h>
#include <linux/module.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/timekeeping.h>

#include "boot.h"

#define BOOT_SUBBUF_SIZE	SZ_128K

static char *boot;
module_param(boot, charp, 0444);
MODULE_PARM_DESC(boot, "Events to record from the start: 'default', or globs with commas");

static char *boot_size = "8M";
module_param(boot_size, charp, 0444);
MODULE_PARM_DESC(boot_size, "Buffer per CPU for that recording (default: 8M)");

/* A module may be loaded long after the kernel's start, and the user must be told. */
static unsigned long long boot_began;
module_param(boot_began, ullong, 0444);
MODULE_PARM_DESC(boot_began, "Output only: CLOCK_MONOTONIC in ns when that recording began, or 0");

static struct ltt_session *boot_session;

static bool __init select_matching(unsigned long *events, const char *glob)
{
	const struct ltt_event *event;
	bool found = false;
	unsigned int i;

	for (i = 0; i < ltt_catalog.count; i++) {
		event = ltt_catalog.events[i];
		if (strcmp(glob, "default") ? glob_match(glob, event->name) :
					      event->flags & LTT_EVENT_DEFAULT) {
			__set_bit(i, events);
			found = true;
		}
	}
	return found;
}

static int __init select_events(unsigned long *events)
{
	char *list __free(kfree) = kstrdup(boot, GFP_KERNEL);
	char *rest = list, *glob;

	if (!list)
		return -ENOMEM;
	while ((glob = strsep(&rest, ",")))
		if (!select_matching(events, glob)) {
			pr_err("ltt: ltt.boot: no event matches '%s'\n", glob);
			return -EINVAL;
		}
	return 0;
}

static int __init boot_session_start(void)
{
	struct ltt_config config = { .name = "boot", .subbuf_size = BOOT_SUBBUF_SIZE };
	DECLARE_BITMAP(events, LTT_EVENTS_MAX) = { };
	struct ltt_session *session;
	char *end;
	u64 size;
	int err;

	size = memparse(boot_size, &end);
	if (*end || size < LTT_SUBBUFS_MIN * BOOT_SUBBUF_SIZE || size > SZ_2G) {
		pr_err("ltt: ltt.boot_size: '%s' is not a size from 256K to 2G\n", boot_size);
		return -EINVAL;
	}
	config.nr_subbufs = (u32)size / BOOT_SUBBUF_SIZE;
	err = select_events(events);
	if (err)
		return err;

	session = ltt_session_create(&config, -1);
	if (IS_ERR(session))
		return PTR_ERR(session);
	scoped_guard(mutex, &session->lock)
		err = ltt_session_set_events(session, events) ?: ltt_session_start(session);
	if (err) {
		ltt_session_destroy(session);
		return err;
	}
	/* Adoption renews the metadata, which then has this time. */
	boot_began = ktime_get_ns();
	session->boot_began = boot_began;
	/* It has no file yet to keep the module loaded. */
	__module_get(THIS_MODULE);
	boot_session = session;
	return 0;
}

/* A mistake in a parameter leaves the tracer usable. */
void __init ltt_boot_start(void)
{
	int err;

	boot_began = 0;
	/* lttctl loads the module with an empty value, to override the command line's. */
	if (!boot || !*boot)
		return;

	err = boot_session_start();
	if (err == -E2BIG)
		pr_err("ltt: not recording from boot: ltt.boot_size on every CPU is over 1/%d of memory\n",
		       LTT_MEMORY_SHARE);
	else if (err)
		pr_err("ltt: not recording from boot: error %d\n", err);
}

bool ltt_boot_waiting(void)
{
	return READ_ONCE(boot_session);
}

/* One caller at a time. After a failure, the session goes on waiting. */
struct ltt_session *ltt_boot_adopt(pid_t consumer)
{
	struct ltt_session *session = boot_session;
	int err;

	if (!session)
		return ERR_PTR(-ENOENT);
	scoped_guard(mutex, &session->lock)
		err = ltt_session_hand_over(session, consumer);
	if (err)
		return ERR_PTR(err);
	WRITE_ONCE(boot_session, NULL);
	module_put(THIS_MODULE);
	return session;
}
