// SPDX-License-Identifier: GPL-2.0
/* The events that show a name as the caller gave it. */
#include "schema/values.h"

/* @file is NULL if the open has failed. */
void ltt_trace_fs_open(int fd, int dirfd, const struct filename *name,
		       const struct open_how *how, const struct file *file)
{
	trace_fs_open(fd, dirfd, ltt_name(name), how, ltt_file_dev(file), ltt_file_ino(file));
}

void ltt_trace_fs_lookup(int dirfd, const struct filename *name, int ret)
{
	trace_fs_lookup(dirfd, ltt_name(name), ret);
}

void ltt_trace_fs_stat(int dirfd, const struct filename *name, int flags,
		       const struct kstat *stat, int ret)
{
	trace_fs_stat(dirfd, ltt_name(name), flags, stat, ret);
}

void ltt_trace_fs_access(int dirfd, const struct filename *name, int mode, int flags, int ret)
{
	trace_fs_access(dirfd, ltt_name(name), mode, flags, ret);
}

void ltt_trace_fs_unlink(int dirfd, const struct filename *name, int ret)
{
	trace_fs_unlink(dirfd, ltt_name(name), ret);
}

void ltt_trace_fs_rmdir(int dirfd, const struct filename *name, int ret)
{
	trace_fs_rmdir(dirfd, ltt_name(name), ret);
}

void ltt_trace_fs_mkdir(int dirfd, const struct filename *name, umode_t mode, int ret)
{
	trace_fs_mkdir(dirfd, ltt_name(name), mode, ret);
}

void ltt_trace_fs_rename(int old_dirfd, const struct filename *from, int new_dirfd,
			 const struct filename *to, unsigned int flags, int ret)
{
	trace_fs_rename(old_dirfd, ltt_name(from), new_dirfd, ltt_name(to), flags, ret);
}

void ltt_trace_fs_link(int old_dirfd, const struct filename *from, int new_dirfd,
		       const struct filename *to, unsigned int flags, int ret)
{
	trace_fs_link(old_dirfd, ltt_name(from), new_dirfd, ltt_name(to), flags, ret);
}

void ltt_trace_fs_symlink(const struct filename *target, int dirfd,
			  const struct filename *name, int ret)
{
	trace_fs_symlink(ltt_name(target), dirfd, ltt_name(name), ret);
}
