// SPDX-License-Identifier: GPL-2.0
/*
 * d_path() copies each name with copy_from_kernel_nofault(), since a rename may make a name
 * and its length disagree. That is most of its cost. We check for a rename before each copy
 * instead, and leave the rare cases to the kernel. RCU keeps the dentries, names and mounts.
 */
#include <linux/dcache.h>
#include <linux/fs.h>
#include <linux/fs_struct.h>
#include <linux/mount.h>

#include "compat.h"
#include "walk.h"

#ifdef CONFIG_LTT_TRACEPOINTS
#include "../../../fs/mount.h"
#endif

struct walk {
	char *start;		/* of the string so far, which grows to the left */
	const char *least;	/* no name may begin before this */
	unsigned int renames;
};

static __always_inline void walk_begin(struct walk *walk, char *buffer, size_t size)
{
	walk->start = buffer + size - 1;
	*walk->start = '\0';
	walk->least = buffer + sizeof(long);
	walk->renames = raw_seqcount_begin(&rename_lock.seqcount);
}

static __always_inline bool was_renamed(const struct walk *walk)
{
	return unlikely(read_seqcount_retry(&rename_lock.seqcount, walk->renames));
}

/*
 * Put "/name" in front, and move to the parent. The copy goes by words from the end,
 * so it may take bytes from before the name. Those belong to the dentry or to the header of a
 * long name, and land to the left of the string.
 */
static __always_inline bool walk_up(struct walk *walk, const struct dentry **at)
{
	const struct dentry *dentry = *at, *parent = READ_ONCE(dentry->d_parent);
	const u8 *name = READ_ONCE(dentry->d_name.name);
	long left = READ_ONCE(dentry->d_name.len);
	char *to = walk->start - left;

	if (unlikely(parent == dentry) || was_renamed(walk) || unlikely(to < walk->least))
		return false;
	do {
		left -= sizeof(long);
		put_unaligned(get_unaligned((const long *)(name + left)), (long *)(to + left));
	} while (left > 0);
	walk->start = to - 1;
	*walk->start = '/';
	*at = parent;
	return true;
}

static __always_inline const char *walk_end(struct walk *walk)
{
	if (!*walk->start)
		*--walk->start = '/';
	return was_renamed(walk) ? NULL : walk->start;
}

#ifdef CONFIG_LTT_TRACEPOINTS

#define mounts_begin()		raw_seqcount_begin(&mount_lock.seqcount)
#define mounts_changed(seq)	read_seqcount_retry(&mount_lock.seqcount, seq)

/* From the top of a mount to where it is mounted. */
static __always_inline bool walk_out(struct path *at)
{
	struct mount *mount = real_mount(at->mnt), *parent = READ_ONCE(mount->mnt_parent);

	at->dentry = READ_ONCE(mount->mnt_mountpoint);
	at->mnt = &parent->mnt;
	return parent != mount;
}

#else

/* A module cannot tell when the mounts change, so it leaves a mount's own path to d_path(). */
#define mounts_begin()		0
#define mounts_changed(seq)	((void)(seq), false)
#define walk_out(at)		false

#endif

static __always_inline const char *finish_slowly(struct walk walk, struct vfsmount *mount,
						 char *buffer)
{
	const struct path top = { .mnt = mount, .dentry = mount->mnt_root };
	const char first = *walk.start;
	char *prefix;

	if (!LTT_STOCK)
		return NULL;
	prefix = d_path(&top, buffer, walk.start + 1 - buffer);
	*walk.start = first;
	if (IS_ERR(prefix) || d_unlinked(top.dentry))
		return NULL;
	if (prefix + 1 != walk.start)
		walk.start = prefix;
	return walk_end(&walk);
}

const char *ltt_walk_path(const struct path *path, char *buffer, size_t size, struct path *root)
{
	struct fs_struct *fs = current->fs;
	unsigned int roots, mounts;
	struct path at = *path, goal;
	struct walk walk;

	root->mnt = NULL;
	guard(rcu)();
	walk_begin(&walk, buffer, size);
	if ((at.dentry->d_op && at.dentry->d_op->d_dname) || d_unlinked(at.dentry))
		return NULL;
	mounts = mounts_begin();
	roots = raw_seqcount_begin(ltt_fs_seqcount(fs));
	/* Another thread may be changing it, which the next line finds out. */
	goal = data_race(fs->root);
	if (read_seqcount_retry(ltt_fs_seqcount(fs), roots))
		return NULL;

	for (;;) {
		const struct dentry *top = at.mnt->mnt_root, *dentry = at.dentry;
		const struct dentry *end = at.mnt == goal.mnt ? goal.dentry : top;

		/* If it reaches the top of the root's mount, it lies outside the root. */
		while (dentry != end)
			if (unlikely(dentry == top) || !walk_up(&walk, &dentry))
				return NULL;
		if (at.mnt == goal.mnt)
			break;
		if (!walk_out(&at))
			return finish_slowly(walk, at.mnt, buffer);
		if (mounts_changed(mounts))
			return NULL;
	}
	*root = goal;
	return walk_end(&walk);
}

const char *ltt_walk_dentry(const struct dentry *dentry, char *buffer, size_t size)
{
	struct walk walk;

	guard(rcu)();
	walk_begin(&walk, buffer, size);
	while (!IS_ROOT(dentry))
		if (!walk_up(&walk, &dentry))
			return NULL;
	return walk_end(&walk);
}
