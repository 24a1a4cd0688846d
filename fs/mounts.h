/* SPDX-License-Identifier: GPL-2.0 */
/* What the kernel keeps private about mounts, and which paths are the host's. */
#ifndef _LTT_MOUNTS_H
#define _LTT_MOUNTS_H

#include <linux/path.h>

struct mnt_namespace;
struct mount;

/* Offsets in struct mount, and the last in struct mnt_namespace. */
struct ltt_mount_layout {
	int vfsmount, namespace, id, source, ns_common;
};

/* For a stock kernel, whose headers do not have them. Until then they are unknown. */
void ltt_mount_layout_set(const struct ltt_mount_layout *layout);

/* These three need the layout. */
struct vfsmount *ltt_mount_public(struct mount *mount);
int ltt_mount_id(struct mount *mount);
const char *ltt_mount_source(struct mount *mount);

/* As in /proc/PID/ns/mnt, or 0 if that is not known. */
u32 ltt_mount_namespace_id(const struct mnt_namespace *namespace);

/* The host's root is that of process 1. Neither of these sleeps. */
bool ltt_root_is_hosts(const struct path *root);
/* Whether d_path() gives the current task the same name as it would give process 1. */
bool ltt_path_is_hosts(const struct path *path);

#endif /* _LTT_MOUNTS_H */
