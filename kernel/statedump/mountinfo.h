/* SPDX-License-Identifier: GPL-2.0 */
/* A walk over the mounts of process 1. */
#ifndef _LTT_DUMP_MOUNTINFO_H
#define _LTT_DUMP_MOUNTINFO_H

struct ltt_mount;

/*
 * Ends at the first error from @visit, which may sleep, and returns that. A caller
 * in a pid namespace, or with no /proc, finds no mounts.
 */
int ltt_host_mounts(int (*visit)(void *data, const struct ltt_mount *mount, int parent_id),
		    void *data);

#endif /* _LTT_DUMP_MOUNTINFO_H */
