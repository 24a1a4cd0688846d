// SPDX-License-Identifier: GPL-2.0
/* Reads credentials and namespaces from events. */
#include "identity.h"

const char *const credential_names[NR_CREDENTIALS] = {
	"uid", "euid", "suid", "fsuid", "gid", "egid", "sgid", "fsgid", "cap_effective",
	"cap_permitted",
};

const char *const namespace_names[NR_NAMESPACES] = {
	"user", "mnt", "pid", "pid_for_children", "net", "uts", "ipc", "cgroup", "time",
};

void identity_update(struct identity *identity, const struct event *event)
{
	static const enum field credentials[NR_CREDENTIALS] = {
		F_uid, F_euid, F_suid, F_fsuid, F_gid, F_egid, F_sgid, F_fsgid, F_cap_effective,
		F_cap_permitted,
	};
	static const enum field namespaces[NR_NAMESPACES] = {
		F_user_ns, F_mnt_ns, F_pid_ns, F_pid_for_children_ns, F_net_ns, F_uts_ns, F_ipc_ns,
		F_cgroup_ns, F_time_ns,
	};

	identity->has_uid |= event_has(event, F_uid);
	identity->has_credentials |= event_has(event, F_euid);
	for (int i = 0; i < NR_CREDENTIALS; i++)
		identity->credentials[i] = event_int_or(event, credentials[i],
							identity->credentials[i]);
	for (int i = 0; i < NR_NAMESPACES; i++)
		identity->namespaces[i] = event_int_or(event, namespaces[i],
						       identity->namespaces[i]);
	identity->vtid = event_int_or(event, F_vtid,
				      event_int_or(event, F_child_vtid, identity->vtid));
}
