/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LTTREPORT_FILE_H
#define LTTREPORT_FILE_H

#include "util.h"

/* Something that is open, or is a working directory. Counted by reference. */
struct file {
	char *path;		/* as in /proc/PID/fd */
	char *label;		/* for a socket, the same with its addresses */
	char *local, *peer;
	u32 dev, mode;
	u64 ino;
	unsigned int refs;
	struct inodes *inodes;
};

/* Every file that has a reference, by its inode. */
struct inodes *inodes_new(void);
void inodes_free(struct inodes *inodes);
struct file *inodes_find(struct inodes *inodes, u32 dev, u64 ino);
struct file *inodes_find_socket(struct inodes *inodes, u64 ino);
void inodes_rename(struct inodes *inodes, const char *from, const char *to, bool exchange);

struct file *file_get(struct inodes *inodes, const char *path, u32 mode, u32 dev, u64 ino);
struct file *file_get_directory(struct inodes *inodes, const char *path);
struct file *file_get_socket(struct inodes *inodes, u64 ino);
struct file *file_ref(struct file *file);
void file_put(struct file *file);

const char *file_name(const struct file *file);
bool file_is_socket(const struct file *file);
bool file_has_inode(const struct file *file, u32 dev, u64 ino);
/* Whether its inode tells it from other files, which an eventfd's does not. */
bool file_is_distinct(const struct file *file);
void socket_set_addresses(struct file *file, const char *local, const char *peer);

/* Sets @out to @name as seen from @base, which is NULL if it is not known. */
void path_join(GString *out, const char *base, const char *name);

#endif /* LTTREPORT_FILE_H */
