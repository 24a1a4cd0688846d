/* SPDX-License-Identifier: GPL-2.0 */
/* Who a thread is, and where: its credentials, namespaces and root. Ids are the host's. */
#ifndef _LTT_IDENTITY_H
#define _LTT_IDENTITY_H

#include <linux/sched.h>

struct ltt_credentials {
	u32 uid, euid, suid, fsuid, gid, egid, sgid, fsgid;
	u64 effective, permitted;
};

/* As in /proc/PID/ns; 0 for one that the kernel lacks. */
struct ltt_namespaces {
	u32 user, mnt, pid, pid_for_children, net, uts, ipc, cgroup, time;
};

#define LTT_CREDENTIALS(ids)						\
	PARAMS(ltt_int(u32, uid, (ids)->uid),				\
	       ltt_int(u32, euid, (ids)->euid),				\
	       ltt_int(u32, suid, (ids)->suid),				\
	       ltt_int(u32, fsuid, (ids)->fsuid),			\
	       ltt_int(u32, gid, (ids)->gid),				\
	       ltt_int(u32, egid, (ids)->egid),				\
	       ltt_int(u32, sgid, (ids)->sgid),				\
	       ltt_int(u32, fsgid, (ids)->fsgid),			\
	       ltt_hex(u64, cap_effective, (ids)->effective),		\
	       ltt_hex(u64, cap_permitted, (ids)->permitted))

#define LTT_NAMESPACES(ids)						\
	PARAMS(ltt_int(u32, user_ns, (ids)->user),			\
	       ltt_int(u32, mnt_ns, (ids)->mnt),			\
	       ltt_int(u32, pid_ns, (ids)->pid),			\
	       ltt_int(u32, pid_for_children_ns, (ids)->pid_for_children), \
	       ltt_int(u32, net_ns, (ids)->net),			\
	       ltt_int(u32, uts_ns, (ids)->uts),			\
	       ltt_int(u32, ipc_ns, (ids)->ipc),			\
	       ltt_int(u32, cgroup_ns, (ids)->cgroup),			\
	       ltt_int(u32, time_ns, (ids)->time))

void ltt_credentials_read(struct ltt_credentials *ids, struct task_struct *task);
/* For the current task, or under task_lock(). False if it is exiting, and has none. */
bool ltt_namespaces_read(struct ltt_namespaces *ids, struct task_struct *task);
/* Whether the current thread, which is new, may be in other namespaces than its parent. */
bool ltt_namespaces_are_new(void);

#endif /* _LTT_IDENTITY_H */
