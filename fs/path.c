// SPDX-License-Identifier: GPL-2.0
/* The events that show the full path of a file. */
#include <linux/binfmts.h>
#include <linux/dcache.h>
#include <linux/mount.h>

#include "compat.h"
#include "mounts.h"
#include "path.h"
#include "schema/values.h"
#include "walk.h"

/* @resolve is d_path() or its like. Few paths need more than the stack. */
#define resolve_into(buffer, resolve, object)					\
	({									\
		const char *__name = resolve(object, (buffer)->stack, sizeof((buffer)->stack)); \
										\
		(buffer)->heap = __name == ERR_PTR(-ENAMETOOLONG) ?		\
				 kmalloc(PATH_MAX, GFP_ATOMIC | __GFP_NOWARN) : NULL; \
		if ((buffer)->heap)						\
			__name = resolve(object, (buffer)->heap, PATH_MAX);	\
		IS_ERR(__name) ? "" : __name;					\
	})

bool ltt_place_is_needed(struct ltt_place *place, const struct path *path, const char *name)
{
	static const char suffix[] = " (deleted)";
	const struct dentry *dentry = path->dentry;

	/* A pipe, a socket or the like, which is in no directory. */
	if (dentry->d_op && dentry->d_op->d_dname &&
	    (!IS_ROOT(dentry) || dentry != path->mnt->mnt_root))
		return false;
	place->host = ltt_path_is_hosts(path);
	/* It may have gone since it was named. */
	place->deleted = d_unlinked(dentry) && strlen(name) > strlen(suffix) &&
			 !strcmp(name + strlen(name) - strlen(suffix), suffix);
	return !place->host || place->deleted;
}
LTT_EXPORT(ltt_place_is_needed);

void ltt_place_get(struct ltt_place *place, struct ltt_path *buffer, struct dentry *dentry)
{
	place->dev = new_encode_dev(dentry->d_sb->s_dev);
	place->fs_type = dentry->d_sb->s_type->name;
	buffer->heap = NULL;
	place->fs_path = ltt_walk_dentry(dentry, buffer->stack, sizeof(buffer->stack)) ?:
			 resolve_into(buffer, dentry_path_raw, dentry);
}
LTT_EXPORT(ltt_place_get);

static noinline void fire_place(struct ltt_place *place, struct dentry *dentry)
{
	struct ltt_path buffer ltt_uninitialized;

	ltt_place_get(place, &buffer, dentry);
	trace_fs_place(place);
	ltt_path_put(&buffer);
}

/* @name is from the walk, if that has found one. */
static noinline const char *get_name_slowly(struct ltt_path *buffer, const struct path *path,
					    const char *name)
{
	struct ltt_place place;

	name = name ?: resolve_into(buffer, d_path, path);
	if (trace_fs_place_enabled() && ltt_place_is_needed(&place, path, name))
		fire_place(&place, path->dentry);
	return name;
}

static __always_inline const char *get_name(struct ltt_path *buffer, const struct path *path)
{
	struct path root;
	const char *name;

	buffer->heap = NULL;
	/* An exiting task has no root to start from. */
	if (!path || !current->fs)
		return "";
	name = ltt_walk_path(path, buffer->stack, sizeof(buffer->stack), &root);
	if (likely(name && root.mnt && ltt_root_is_hosts(&root)))
		return name;
	return get_name_slowly(buffer, path, name);
}

const char *ltt_path_get(struct ltt_path *buffer, const struct path *path)
{
	return get_name(buffer, path);
}

void ltt_trace_fs_fd_install(int fd, const struct file *file)
{
	struct ltt_path buffer ltt_uninitialized;

	trace_fs_fd_install(fd, file, get_name(&buffer, &file->f_path));
	ltt_path_put(&buffer);
	if (IS_ENABLED(CONFIG_NET) && S_ISSOCK(file_inode(file)->i_mode))
		ltt_trace(net_endpoints, file);
}

void ltt_trace_fs_resolved(const struct path *path, const struct qstr *last)
{
	char name[NAME_MAX + 1] = "";
	struct ltt_path buffer ltt_uninitialized;

	if (last && last->len > NAME_MAX)
		return;
	if (last)
		memcpy(name, last->name, last->len);
	trace_fs_resolved(ltt_path_get(&buffer, path), name);
	ltt_path_put(&buffer);
}

/*
 * With no @file, this is about the one that the exec is now trying to run. Otherwise
 * @file has come through would_dump(), where the loader is the only new one.
 */
void ltt_trace_fs_exec_file(const struct linux_binprm *bprm, const struct file *file)
{
	struct ltt_path buffer ltt_uninitialized;

	if (file && (file == bprm->file || file == bprm->executable))
		return;
	file = file ?: bprm->file;
	trace_fs_exec_file(file, ltt_path_get(&buffer, &file->f_path), file != bprm->file);
	ltt_path_put(&buffer);
}

void ltt_trace_fs_attach(struct mount *mount)
{
	struct vfsmount *public = ltt_mount_public(mount);
	const struct path path = { .mnt = public, .dentry = public->mnt_root };
	struct ltt_mount facts = { .id = ltt_mount_id(mount), .source = ltt_mount_source(mount) };
	struct ltt_path point, root;

	if (!current->fs)
		return;
	facts.point = resolve_into(&point, d_path, &path);
	facts.root.host = ltt_path_is_hosts(&path);
	ltt_place_get(&facts.root, &root, path.dentry);
	trace_fs_attach(&facts);
	ltt_path_put(&root);
	ltt_path_put(&point);
}

void ltt_trace_fs_detach(struct mount *mount)
{
	trace_fs_detach(ltt_mount_id(mount));
}

void ltt_trace_fs_chdir(const struct path *path, int ret)
{
	struct ltt_path buffer ltt_uninitialized;

	trace_fs_chdir(ltt_path_get(&buffer, path), ret);
	ltt_path_put(&buffer);
}

void ltt_trace_fs_chmod(const struct path *path, umode_t mode, int ret)
{
	struct ltt_path buffer ltt_uninitialized;

	trace_fs_chmod(ltt_path_get(&buffer, path), mode, ret);
	ltt_path_put(&buffer);
}

void ltt_trace_fs_chown(const struct path *path, uid_t owner, gid_t group, int ret)
{
	struct ltt_path buffer ltt_uninitialized;

	trace_fs_chown(ltt_path_get(&buffer, path), owner, group, ret);
	ltt_path_put(&buffer);
}

void ltt_trace_fs_truncate(const struct path *path, loff_t length, int ret)
{
	struct ltt_path buffer ltt_uninitialized;

	trace_fs_truncate(ltt_path_get(&buffer, path), length, ret);
	ltt_path_put(&buffer);
}

void ltt_trace_mm_mmap(int fd, const struct file *file, unsigned long length,
		       unsigned long prot, unsigned long flags,
		       unsigned long pgoff, unsigned long ret)
{
	const struct ltt_mapping map = {
		.length = length,
		.prot = prot,
		.flags = flags,
		.offset = (u64)pgoff << PAGE_SHIFT,
	};
	struct ltt_path buffer ltt_uninitialized;
	const char *name = ltt_path_get(&buffer, file ? &file->f_path : NULL);

	trace_mm_mmap(fd, name, ltt_file_dev(file), ltt_file_ino(file), &map, ret);
	ltt_path_put(&buffer);
}
