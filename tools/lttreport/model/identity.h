/* SPDX-License-Identifier: GPL-2.0 */
/* Who a thread is, and which namespaces it is in. Ids are the host's. */
#ifndef LTTREPORT_IDENTITY_H
#define LTTREPORT_IDENTITY_H

#include "input/event.h"

enum credential {
	CREDENTIAL_UID, CREDENTIAL_EUID, CREDENTIAL_SUID, CREDENTIAL_FSUID,
	CREDENTIAL_GID, CREDENTIAL_EGID, CREDENTIAL_SGID, CREDENTIAL_FSGID,
	CREDENTIAL_EFFECTIVE, CREDENTIAL_PERMITTED,
	NR_CREDENTIALS
};

enum namespace {
	NAMESPACE_USER, NAMESPACE_MNT, NAMESPACE_PID, NAMESPACE_PID_FOR_CHILDREN, NAMESPACE_NET,
	NAMESPACE_UTS, NAMESPACE_IPC, NAMESPACE_CGROUP, NAMESPACE_TIME,
	NR_NAMESPACES
};

struct identity {
	bool has_uid, has_credentials;
	u64 credentials[NR_CREDENTIALS];
	u32 namespaces[NR_NAMESPACES];	/* 0 if not known */
	int vtid;			/* in its own pid namespace; 0 if not known */
};

extern const char *const credential_names[NR_CREDENTIALS];
extern const char *const namespace_names[NR_NAMESPACES];

/* Takes in whichever credentials or namespaces @event has. */
void identity_update(struct identity *identity, const struct event *event);

#endif /* LTTREPORT_IDENTITY_H */
