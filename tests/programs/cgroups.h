/* SPDX-License-Identifier: GPL-2.0 */
/* Paths are from the root of cgroup2, as /proc/PID/cgroup shows them. */
#ifndef CGROUPS_H
#define CGROUPS_H

#include "truth.h"

static inline char *cgroup_directory(const char *path)
{
	return format("/sys/fs/cgroup%s", path);
}

static inline unsigned long cgroup_id(const char *path)
{
	struct stat status;

	must(stat(cgroup_directory(path), &status));
	return status.st_ino;
}

/* Moves the calling process. */
static inline int cgroup_join(const char *path)
{
	write_text(format("%s/cgroup.procs", cgroup_directory(path)), "0");
	return 0;
}

#endif /* CGROUPS_H */
