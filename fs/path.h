/* SPDX-License-Identifier: GPL-2.0 */
/* The full path of a file as the current task sees it, and its place in its file system. */
#ifndef _LTT_PATH_H
#define _LTT_PATH_H

#include <linux/path.h>
#include <linux/slab.h>

struct ltt_place;

struct ltt_path {
	char *heap;
	char stack[256];
};

/*
 * None of these sleeps, but they take locks, so they must not be called while an
 * event is being written. A path of PATH_MAX or more comes out as "". What they
 * put in @buffer lasts until ltt_path_put().
 */

/* For an event that follows. If the path needs an fs_place, this fires it. */
const char *ltt_path_get(struct ltt_path *buffer, const struct path *path);

/* Whether @name, from d_path(), needs a place. If so, sets place->host and ->deleted. */
bool ltt_place_is_needed(struct ltt_place *place, const struct path *path, const char *name);
/* Sets the other members. */
void ltt_place_get(struct ltt_place *place, struct ltt_path *buffer, struct dentry *dentry);

static inline void ltt_path_put(struct ltt_path *buffer)
{
	if (unlikely(buffer->heap))
		kfree(buffer->heap);
}

#endif /* _LTT_PATH_H */
