// SPDX-License-Identifier: GPL-2.0
/*
 * A service manager removes a service's cgroup and makes it again at each
 * restart. So a rule stands for a path, and follows it to each new cgroup.
 */
#include <linux/cgroup.h>
#include <linux/slab.h>
#include <trace/events/cgroup.h>

#include "cgroups.h"
#include "watcher.h"

/* The tracepoint cuts a path to this size, with its NUL. */
#define CGROUP_PATH_SIZE	1024

/* The new directory is not yet visible, so no task can have joined it. */
static void cgroup_made(void *data, struct cgroup *cgroup, const char *path)
{
	struct ltt_cgroups *set = data;
	/* Pairs with smp_store_release() in ltt_cgroups_add(). */
	unsigned int i = smp_load_acquire(&set->count);

	if (cgroup->root->hierarchy_id)
		return;
	while (i--)
		if (set->rules[i].path && !strcmp(set->rules[i].path, path))
			WRITE_ONCE(set->rules[i].id, cgroup_id(cgroup));
}

static const struct ltt_watcher cgroup_watchers[] = {
	LTT_WATCHER(cgroup_mkdir, cgroup_made),
	{ }
};

static int describe_cgroup(struct ltt_cgroup *rule, struct cgroup *cgroup)
{
	int length;

	rule->id = cgroup_id(cgroup);
	rule->level = cgroup->level;
	rule->path = kzalloc(CGROUP_PATH_SIZE, GFP_KERNEL);
	if (!rule->path)
		return -ENOMEM;
	/* A path that fills the buffer cannot be told from a longer one that was cut. */
	length = cgroup_path(cgroup, rule->path, CGROUP_PATH_SIZE);
	if (length < 0 || length >= CGROUP_PATH_SIZE - 1) {
		kfree(rule->path);
		rule->path = NULL;
	}
	return 0;
}

int ltt_cgroups_add(struct ltt_cgroups *set, u64 fd)
{
	struct cgroup *cgroup;
	int err;

	if (set->count == ARRAY_SIZE(set->rules))
		return -ENOSPC;
	if (fd > INT_MAX)
		return -EBADF;
	if (!set->watching) {
		err = ltt_watchers_attach(cgroup_watchers, set);
		if (err)
			return err;
		set->watching = true;
	}

	cgroup = cgroup_get_from_fd(fd);
	if (IS_ERR(cgroup))
		return PTR_ERR(cgroup);
	err = describe_cgroup(&set->rules[set->count], cgroup);
	if (!err) {
		/* Pairs with smp_load_acquire() in cgroup_made(). */
		smp_store_release(&set->count, set->count + 1);
	}
	cgroup_put(cgroup);
	return err;
}

void ltt_cgroups_destroy(struct ltt_cgroups *set)
{
	if (set->watching) {
		ltt_watchers_detach(cgroup_watchers, set);
		tracepoint_synchronize_unregister();
	}
	while (set->count)
		kfree(set->rules[--set->count].path);
}
