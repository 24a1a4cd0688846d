/* SPDX-License-Identifier: GPL-2.0 */
/* Under sudo, what a command creates belongs to the user who typed it. */
#ifndef LTT_LIB_OWNER_H
#define LTT_LIB_OWNER_H

#include <stdint.h>

#define OWNER_UNCHANGED	UINT32_MAX

struct owner {
	uint32_t uid;
	uint32_t gid;
};

/* OWNER_UNCHANGED unless we are root through sudo. */
struct owner owner_of_sudo(void);
/* Returns 0, or -1 with errno. */
int owner_give(const struct owner *owner, int fd);

#endif /* LTT_LIB_OWNER_H */
