// SPDX-License-Identifier: GPL-2.0
/* The events that show the full path of a file. */
#include <linux/dcache.h>

#include "path.h"
#include "values.h"

const char *ltt_path_get(struct ltt_path *buffer, const struct path *path)
{
	const char *name;

	buffer->heap = NULL;
	/* An exiting task has no root to start from. */
	if (!path || !current->fs)
		return "";

	name = d_path(path, buffer->stack, sizeof(buffer->stack));
	if (name == ERR_PTR(-ENAMETOOLONG)) {
		buffer->heap = kmalloc(PATH_MAX, GFP_ATOMIC | __GFP_NOWARN);
		if (buffer->heap)
			name = d_path(path, buffer->heap, PATH_MAX);
	}
	return IS_ERR(name) ? "" : name;
}

void ltt_trace_fs_fd_install(int fd, const struct file *file)
{
	struct ltt_path buffer;

	trace_fs_fd_install(fd, file, ltt_path_get(&buffer, &file->f_path));
	ltt_path_put(&buffer);
}

void ltt_trace_fs_chdir(const struct path *path, int ret)
{
	struct ltt_path buffer;

	trace_fs_chdir(ltt_path_get(&buffer, path), ret);
	ltt_path_put(&buffer);
}

void ltt_trace_fs_chmod(const struct path *path, umode_t mode, int ret)
{
	struct ltt_path buffer;

	trace_fs_chmod(ltt_path_get(&buffer, path), mode, ret);
	ltt_path_put(&buffer);
}

void ltt_trace_fs_chown(const struct path *path, uid_t owner, gid_t group, int ret)
{
	struct ltt_path buffer;

	trace_fs_chown(ltt_path_get(&buffer, path), owner, group, ret);
	ltt_path_put(&buffer);
}

void ltt_trace_fs_truncate(const struct path *path, loff_t length, int ret)
{
	struct ltt_path buffer;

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
	struct ltt_path buffer;
	const char *name = ltt_path_get(&buffer, file ? &file->f_path : NULL);

	trace_mm_mmap(fd, file, name, &map, ret);
	ltt_path_put(&buffer);
}
