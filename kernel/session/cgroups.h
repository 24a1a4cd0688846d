/* SPDX-License-Identifier: GPL-2.0 */
/* The cgroups that a filter names. */
#ifndef _LTT_CGROUPS_H
#define _LTT_CGROUPS_H

#include <uapi/linux/ltt.h>

#include "task.h"

struct ltt_cgroups {
	unsigned int count;
	bool watching;
	struct ltt_cgroup {
		u64 id;		/* of the newest cgroup at this path */
		int level;
		char *path;	/* NULL if it is too long to follow */
	} rules[LTT_RULE_VALUES_MAX];
};

#ifdef CONFIG_CGROUPS

/* Whether @task is in that cgroup, or below it. The caller holds off RCU; see task.h. */
static __always_inline bool ltt_cgroup_holds(const struct ltt_cgroup *rule,
					     struct task_struct *task)
{
	const struct cgroup *cgroup = ltt_task_cgroup2(task);

	return cgroup->level >= rule->level &&
	       cgroup_id(cgroup->ancestors[rule->level]) == READ_ONCE(rule->id);
}

static __always_inline bool ltt_cgroups_hold(const struct ltt_cgroups *set,
					     struct task_struct *task)
{
	const struct ltt_cgroup *rule;

	for (rule = set->rules; rule < set->rules + set->count; rule++)
		if (ltt_cgroup_holds(rule, task))
			return true;
	return false;
}

int ltt_cgroups_add(struct ltt_cgroups *set, u64 fd);
void ltt_cgroups_destroy(struct ltt_cgroups *set);

#else

#define ltt_cgroup_holds(rule, task)	false
#define ltt_cgroups_hold(set, task)	false
#define ltt_cgroups_add(set, fd)	(-EOPNOTSUPP)
#define ltt_cgroups_destroy(set)	do { } while (0)

#endif /* CONFIG_CGROUPS */

#endif /* _LTT_CGROUPS_H */
