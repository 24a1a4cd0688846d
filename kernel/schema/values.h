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

struct ltt_endpoints {
	u64 ino, peer_ino;	/* the peer's only for a unix socket, and else 0 */
	u16 type, protocol;
	u8 state;		/* TCP_*, which other protocols borrow */
	struct ltt_address local, peer;
};

/* Where a file lies, in terms that do not depend on anyone's root or mounts. */
struct ltt_place {
	bool host;		/* the task in question names it as process 1 would */
	bool deleted;
	u32 dev;
	const char *fs_type, *fs_path;
};

struct ltt_mount {
	int id;
	const char *point, *source;
	struct ltt_place root;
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

/* From args->strings, of which @size bytes were copied, work out the other members. */
static inline void ltt_argv_measure(struct ltt_argv *args, u32 size)
{
	bool cut = size && args->strings[size - 1];
	u32 step = 1;

	if (cut)
		args->strings[size - 1] = '\0';
	while (args->count < args->argc && args->size < size) {
		const char *string = args->strings + args->size;

		args->count++;
		if (!*string && !args->first_empty)
			args->first_empty = args->count;
		args->size += *string ? strlen(string) + 1 : 1;
		for (; step < ARRAY_SIZE(args->begun) && step * LTT_ARGV_STEP <= args->size; step++)
			args->begun[step] = args->count;
	}
	args->whole = args->count == args->argc && !(cut && args->size == size);
}

void ltt_address_decode(struct ltt_address *address,
			const struct __kernel_sockaddr_storage *raw, int length);
/* False if @file is no socket. Task context; never sleeps. */
bool ltt_endpoints_read(struct ltt_endpoints *ends, const struct file *file);
void ltt_argv_join(char *line, const struct ltt_argv *args, size_t size);

#endif /* _LTT_VALUES_H */
