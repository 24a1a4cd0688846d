/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Directories for traces. We are often root, and the directory's owner is not:
 * so a path is resolved once, and all else goes through the descriptor, follows
 * no link and opens no file for writing that it did not create.
 */
#ifndef LTTCTL_DIR_H
#define LTTCTL_DIR_H

#include <dirent.h>
#include <limits.h>

#include "lib/owner.h"
#include "util.h"

struct dir {
	int fd;
	bool created;		/* by us */
	struct owner owner;	/* of what we create */
	char path[PATH_MAX];	/* absolute */
};

/* Make @path and its parents, or take it if it is an empty directory. */
int dir_create(struct dir *dir, const char *path);

/* Make ltt-LABEL-DATE-TIME in the current directory. */
int dir_create_default(struct dir *dir, const char *label);

int dir_create_child(struct dir *child, const struct dir *parent, const char *name);

/* Make the child @prefix + N, for the first free N above *@number, and store that N. */
int dir_create_numbered(struct dir *child, const struct dir *parent, const char *prefix,
			int digits, u32 *number);

/*
 * These return a descriptor for reading and writing. If the name is taken, the
 * first fails, and the second renames what is there to NAME.~N~.
 */
int dir_create_file(const struct dir *dir, const char *name);
int dir_claim_file(const struct dir *dir, const char *name);

/* Delete a trace's own files in a subdirectory, and then that if it is empty. */
int dir_remove_trace(const struct dir *parent, const char *name);

/*
 * Wait for @name, which may be "." or "..", to reach the disk. One that is gone is
 * no error. On failure this only sets errno, so any thread may call it.
 */
int dir_sync(const struct dir *dir, const char *name);

void dir_close(struct dir *dir);

/* Close, and remove the directory if we made it and it is still empty. */
void dir_abandon(struct dir *dir);

/* List @name in the directory @fd; NULL and errno if it is a link, or on failure. */
DIR *dir_list(int fd, const char *name);

/* The next name other than "." and "..", or NULL. */
const char *dir_next(DIR *list);

#endif
