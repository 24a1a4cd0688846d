// SPDX-License-Identifier: GPL-2.0
/* Control groups: their names, and moves between them. */
#include <linux/cgroup.h>
#include <trace/events/cgroup.h>

#include "probe.h"

#define LTT_CGROUP(group, name)						\
	PARAMS(ltt_int(s32, hierarchy, (group)->root->hierarchy_id),	\
	       ltt_int(u64, cgroup, cgroup_id(group)),			\
	       ltt_string(cgroup_path, name))

LTT_PROBE(cgroup_mkdir, cgroup_mkdir, LTT_SCOPE_ALL,
	"A cgroup was made; hierarchy 0 is cgroup2",
	TP_PROTO(struct cgroup *cgroup, const char *path),
	TP_ARGS(cgroup, path),
	LTT_CGROUP(cgroup, path))

LTT_PROBE(cgroup_attach_task, cgroup_attach_task, LTT_SCOPE_ABOUT(task),
	"A thread, or with group its whole process, moved to a cgroup",
	TP_PROTO(struct cgroup *cgroup, const char *path,
		 struct task_struct *task, bool group),
	TP_ARGS(cgroup, path, task, group),
	ltt_int(s32, tid, task->pid),
	ltt_int(s32, pid, task->tgid),
	ltt_int(u8, group, group),
	LTT_CGROUP(cgroup, path))

struct ltt_event *const ltt_cgroup_events[] = {
	&ltt_event_cgroup_mkdir,
	&ltt_event_cgroup_attach_task,
	NULL
};
