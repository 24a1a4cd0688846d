/* SPDX-License-Identifier: GPL-2.0 */
/* Paths are from the root of cgroup2, as /proc/PID/cgroup shows them. */
#ifndef CGROUPS_H
#define CGROUPS_H

#include "truth.h"

static inline char *cgroup_directory(const char *path)
{
	return format("/sys/fs/cgroup%s", path);
}

/* On a 32-bit kernel, the inode's number is only the lower half of it. */
static inline unsigned long long cgroup_id(const char *path)
{
	unsigned long long id;
	struct file_handle *handle = malloc(sizeof(*handle) + sizeof(id));
	int mount;

	handle->handle_bytes = sizeof(id);
	must(name_to_handle_at(AT_FDCWD, cgroup_directory(path), handle, &mount, 0));
	memcpy(&id, handle->f_handle, sizeof(id));
	return id;
}

/* Moves the calling process. */
static inline int cgroup_join(const char *path)
{
	write_text(format("%s/cgroup.procs", cgroup_directory(path)), "0");
	return 0;
}

#endif /* CGROUPS_H */
