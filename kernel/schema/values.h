/* SPDX-License-Identifier: GPL-2.0 */
/* What the lists of events use to compute their fields. */
#ifndef _LTT_VALUES_H
#define _LTT_VALUES_H

#include <linux/fs.h>
#include <linux/kdev_t.h>
#include <linux/ltt.h>
#include <linux/ptrace.h>
#include <linux/un.h>

#include "port.h"

struct ltt_address {
	u16 family;
	u16 port;
	char text[UNIX_PATH_MAX + 1];
};

struct ltt_mapping {
	unsigned long length, prot, flags;
	u64 offset;
};

/* An error stands in for a name that could not be copied. */
static __always_inline const char *ltt_name(const struct filename *name)
{
	return IS_ERR_OR_NULL(name) ? "" : name->name;
}

static __always_inline u32 ltt_file_dev(const struct file *file)
{
	return file ? new_encode_dev(file_inode(file)->i_sb->s_dev) : 0;
}

static __always_inline u64 ltt_file_ino(const struct file *file)
{
	return file ? file_inode(file)->i_ino : 0;
}

/*
 * An append lands at the end of the file, wherever it was aimed, and so may end
 * where it was to begin. Otherwise, a position that stays put is that of a device
 * or a pseudo-file.
 */
static __always_inline loff_t ltt_write_offset(const struct file *file, loff_t start,
					       loff_t end, ssize_t ret)
{
	bool moved = end != start || file->f_flags & O_APPEND;

	return moved && ret > 0 && end >= ret ? end - ret : start;
}

void ltt_argv_join(char *line, const struct ltt_argv *args, size_t size);

#endif /* _LTT_VALUES_H */
