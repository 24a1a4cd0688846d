/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LTTREPORT_FILE_H
#define LTTREPORT_FILE_H

#include "util.h"

#define DELETED_SUFFIX	" (deleted)"

/* Something that is open, or is a working or root directory. Counted by reference. */
struct file {
	char *path;		/* its true name (see mounts.h), or as in /proc/PID/fd */
	char *label;		/* that with a socket's addresses, or with DELETED_SUFFIX */
	struct socket *socket;	/* for sockets.c; one block for g_free(), or NULL */
	u32 dev, mode;
	u64 ino;
	/* The length of the shortest start of its path that is deleted; 0 if none is. */
	unsigned int deleted;
	bool unnamed;		/* it was deleted before we met it */
	bool listed;		/* in inodes->by_path */
	unsigned int refs, descriptors;
	int last_fd;		/* the number that it was given last, in any process */
	u64 closed_at;		/* when descriptors last fell to 0 */
	struct inodes *inodes;
};

/* Every file that has a reference, by its inode and by its path. */
struct inodes *inodes_new(void);
void inodes_free(struct inodes *inodes);
struct file *inodes_find(struct inodes *inodes, u32 dev, u64 ino);
struct file *inodes_find_socket(struct inodes *inodes, u64 ino);
/* An open file that is shown as @name, which ends in DELETED_SUFFIX. */
struct file *inodes_find_deleted(struct inodes *inodes, const char *name);
/* @pairs has each old name followed by the new one. All of them move at once. */
void inodes_rename(struct inodes *inodes, const GPtrArray *pairs);
/* For each file at or below @top. @new_name returns NULL to leave it, or a string for g_free(). */
void inodes_rename_each(struct inodes *inodes, const char *top,
			char *(*new_name)(void *data, const char *name), void *data);
/* Whether both are open, and are one file. */
bool inodes_are_linked(struct inodes *inodes, const char *one, const char *other);
void inodes_delete(struct inodes *inodes, const char *path);
/* How many files that has found so far. */
u64 inodes_deletions(const struct inodes *inodes);
/* For a rename whose names are not known: any directory may have moved. */
void inodes_forget_directories(struct inodes *inodes);

/* @deleted says that the kernel has put DELETED_SUFFIX at the end of @path. */
struct file *file_get(struct inodes *inodes, const char *path, bool deleted, u32 mode, u32 dev,
		      u64 ino);
struct file *file_get_socket(struct inodes *inodes, u64 ino);
struct file *file_ref(struct file *file);
void file_put(struct file *file);
/* Its name is from later in the trace, so it must not follow renames until it is got again. */
void file_hold_name(struct file *file);

/* What people are shown for it now. */
const char *file_name(const struct file *file);
/* The name under which its uses are counted, which a deletion does not change. */
const char *file_key(const struct file *file);
bool file_is_socket(const struct file *file);
bool file_has_inode(const struct file *file, u32 dev, u64 ino);
/* Whether its inode tells it from other files, which an eventfd's does not. */
bool file_is_distinct(const struct file *file);

#endif /* LTTREPORT_FILE_H */
