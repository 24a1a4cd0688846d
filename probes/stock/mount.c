// SPDX-License-Identifier: GPL-2.0
/* Mounts, as they are asked for, appear and go. */
#include <linux/mount.h>
#include <linux/ns_common.h>

#include "fs/mounts.h"
#include "hooks/btf.h"
#include "lists.h"
#include "sites.h"

#define SITES_MOUNTS	(SITE(fs_attach) | SITE(fs_detach))

u64 __init ltt_mount_init(void)
{
	const struct ltt_mount_layout layout = {
		.vfsmount = ltt_btf_offset("mount", "mnt", sizeof(struct vfsmount)),
		.namespace = ltt_btf_offset("mount", "mnt_ns", sizeof(void *)),
		.id = ltt_btf_offset("mount", "mnt_id", sizeof(int)),
		.source = ltt_btf_offset("mount", "mnt_devname", sizeof(char *)),
		.ns_common = ltt_btf_offset("mnt_namespace", "ns", sizeof(struct ns_common)),
	};

	if (layout.vfsmount < 0 || layout.namespace < 0 || layout.id < 0 || layout.source < 0)
		return SITES_MOUNTS;
	ltt_mount_layout_set(&layout);
	return 0;
}

static void on_mount(const unsigned long *args)
{
	ltt_trace(fs_mount, (const char *)args[0], (const char *)args[2]);
}

/* The caller still holds the lock on the tree of mounts. */
static void after_attach(const unsigned long *args, long ret)
{
	if (!(int)ret)
		ltt_trace(fs_attach, (struct mount *)args[0]);
}

static void on_detach(const unsigned long *args)
{
	ltt_trace(fs_detach, (struct mount *)args[0]);
}

struct ltt_hook ltt_mount_hooks[] = {
	{ { "path_mount" }, "*,path,*", "sys_mount", SITE(fs_mount), .entry = on_mount },
	/* GCC may take the other parameters apart, but not the first, which is stored. */
	{ { "attach_recursive_mnt", "attach_recursive_mnt.isra.0" }, "mount", "path_mount",
	  SITES_MOUNTS, .wants = ltt_hook_always, .leave = after_attach },
	{ { "umount_tree" }, "mount", "path_umount", SITES_MOUNTS, .entry = on_detach },
	{ }
};
