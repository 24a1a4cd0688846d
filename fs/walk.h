/* SPDX-License-Identifier: GPL-2.0 */
/* Paths, at a fraction of the cost of d_path(), where nothing is unusual about them. */
#ifndef _LTT_WALK_H
#define _LTT_WALK_H

#include <linux/path.h>

/*
 * Each gives the same string as the kernel's function, at the end of @buffer. Or it gives
 * NULL, if the name is long, is being changed, or is not that of a file in a directory.
 */

/* d_path(). Sets @root to the task's root if the path was seen to lie below it. */
const char *ltt_walk_path(const struct path *path, char *buffer, size_t size, struct path *root);
/* dentry_path_raw() */
const char *ltt_walk_dentry(const struct dentry *dentry, char *buffer, size_t size);

#endif /* _LTT_WALK_H */
