// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "owner.h"
#include "values.h"

struct owner owner_of_sudo(void)
{
	const char *uid_text = getenv("SUDO_UID"), *gid_text = getenv("SUDO_GID");
	uint64_t uid, gid;

	if (getuid() || !uid_text || value_parse_number(uid_text, 0, UINT32_MAX, &uid))
		return (struct owner){ OWNER_UNCHANGED, OWNER_UNCHANGED };
	if (!gid_text || value_parse_number(gid_text, 0, UINT32_MAX, &gid))
		gid = OWNER_UNCHANGED;
	return (struct owner){ uid, gid };
}

/* Some file systems have no owners, or do not trust root; a trace there is still a trace. */
int owner_give(const struct owner *owner, int fd)
{
	if (owner->uid == OWNER_UNCHANGED || !fchown(fd, owner->uid, owner->gid))
		return 0;
	return errno == EPERM || errno == EOPNOTSUPP ? 0 : -1;
}
