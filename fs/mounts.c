// SPDX-License-Identifier: GPL-2.0
/* Looks into mounts, and compares a task's view of them with the host's. */
#include <linux/fs.h>
#include <linux/fs_struct.h>
#include <linux/pid_namespace.h>
#include <linux/uaccess.h>

#include "compat.h"
#include "mounts.h"

#ifdef CONFIG_LTT_TRACEPOINTS
#include "../../../fs/mount.h"

static const struct ltt_mount_layout mount_layout = {
	.vfsmount = offsetof(struct mount, mnt),
	.namespace = offsetof(struct mount, mnt_ns),
	.id = offsetof(struct mount, mnt_id),
	.source = offsetof(struct mount, mnt_devname),
	.ns_common = offsetof(struct mnt_namespace, ns),
};
#else
static struct ltt_mount_layout mount_layout __ro_after_init = { -1, -1, -1, -1, -1 };

void __init ltt_mount_layout_set(const struct ltt_mount_layout *layout)
{
	mount_layout = *layout;
}
#endif

#define member_at(object, type, name)	((type *)((void *)(object) + mount_layout.name))

struct vfsmount *ltt_mount_public(struct mount *mount)
{
	return member_at(mount, struct vfsmount, vfsmount);
}

int ltt_mount_id(struct mount *mount)
{
	return *member_at(mount, int, id);
}

const char *ltt_mount_source(struct mount *mount)
{
	return *member_at(mount, const char *, source) ?: "";
}

u32 ltt_mount_namespace_id(const struct mnt_namespace *namespace)
{
	if (mount_layout.ns_common < 0)
		return 0;
	return member_at(namespace, struct ns_common, ns_common)->inum;
}
LTT_EXPORT(ltt_mount_namespace_id);

static const void *namespace_of(const struct vfsmount *mount)
{
	return READ_ONCE(*member_at((void *)mount - mount_layout.vfsmount, void *, namespace));
}

/*
 * Every open comes here, so process 1 is not locked. It may free its fs_struct
 * meanwhile. The copy survives that, and its pointers are only compared.
 */
bool ltt_root_is_hosts(const struct path *root)
{
	const struct fs_struct *fs;
	unsigned long mount, dentry;
	bool same = false;

	guard(preempt)();
	fs = READ_ONCE(READ_ONCE(init_pid_ns.child_reaper)->fs);
	if (!fs)
		return false;
	pagefault_disable();
	__get_kernel_nofault(&mount, (void *)&fs->root.mnt, unsigned long, out);
	__get_kernel_nofault(&dentry, (void *)&fs->root.dentry, unsigned long, out);
	same = mount == (unsigned long)root->mnt && dentry == (unsigned long)root->dentry;
out:
	pagefault_enable();
	return same;
}
LTT_EXPORT(ltt_root_is_hosts);

bool ltt_path_is_hosts(const struct path *path)
{
	struct path root;

	guard(rcu)();
	/* Should another thread change the root, RCU keeps the memory of the old one's mount. */
	root = data_race(current->fs->root);
	if (!ltt_root_is_hosts(&root))
		return false;
	if (path->mnt == root.mnt)
		return true;
	/* d_path() does not say that a mount is another namespace's, or is detached. */
	if (mount_layout.vfsmount >= 0)
		return namespace_of(path->mnt) == namespace_of(root.mnt);
	/* The slower way takes a global lock. */
	return path_is_under(path, &root);
}
