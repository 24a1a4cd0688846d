// SPDX-License-Identifier: GPL-2.0
/* Reads a thread's credentials and namespaces. */
#include <linux/cgroup.h>
#include <linux/cred.h>
#include <linux/ipc_namespace.h>
#include <linux/nsproxy.h>
#include <linux/pid_namespace.h>
#include <linux/time_namespace.h>
#include <linux/user_namespace.h>
#include <linux/utsname.h>
#include <net/net_namespace.h>

#include "compat.h"
#include "fs/mounts.h"
#include "identity.h"

#define id_of(namespace)	((namespace) ? (namespace)->ns.inum : 0)

void ltt_credentials_read(struct ltt_credentials *ids, struct task_struct *task)
{
	const struct cred *cred;

	guard(rcu)();
	cred = __task_cred(task);
	*ids = (struct ltt_credentials){
		__kuid_val(cred->uid), __kuid_val(cred->euid),
		__kuid_val(cred->suid), __kuid_val(cred->fsuid),
		__kgid_val(cred->gid), __kgid_val(cred->egid),
		__kgid_val(cred->sgid), __kgid_val(cred->fsgid),
		ltt_cap_bits(cred->cap_effective), ltt_cap_bits(cred->cap_permitted),
	};
}

bool ltt_namespaces_read(struct ltt_namespaces *ids, struct task_struct *task)
{
	const struct nsproxy *proxy = task->nsproxy;
	const struct pid_namespace *pids;

	if (!proxy)
		return false;
	guard(rcu)();
	pids = task_active_pid_ns(task);
	*ids = (struct ltt_namespaces){
		.user = id_of(__task_cred(task)->user_ns),
		.mnt = proxy->mnt_ns ? ltt_mount_namespace_id(proxy->mnt_ns) : 0,
		.pid = id_of(pids),
		.pid_for_children = id_of(proxy->pid_ns_for_children),
		.net = id_of(proxy->net_ns),
		.uts = id_of(proxy->uts_ns),
		.ipc = id_of(proxy->ipc_ns),
		.cgroup = id_of(proxy->cgroup_ns),
		.time = id_of(proxy->time_ns),
	};
	return true;
}

/* A thread's parent is that of its process, so a new one is compared with its leader. */
bool ltt_namespaces_are_new(void)
{
	struct task_struct *parent;

	guard(rcu)();
	parent = thread_group_leader(current) ? rcu_dereference(current->real_parent) :
						current->group_leader;
	return READ_ONCE(parent->nsproxy) != current->nsproxy ||
	       __task_cred(parent)->user_ns != current_user_ns() ||
	       task_active_pid_ns(parent) != task_active_pid_ns(current);
}
