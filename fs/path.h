/* SPDX-License-Identifier: GPL-2.0 */
/* The full path of a file, as the current task sees it. */
#ifndef _LTT_PATH_H
#define _LTT_PATH_H

#include <linux/path.h>
#include <linux/slab.h>

struct ltt_path {
	char *heap;
	char stack[256];
};

/*
 * Never sleeps, but takes locks, so a probe cannot call it. Gives "" for a path
 * of PATH_MAX or more. The result lasts until ltt_path_put().
 */
const char *ltt_path_get(struct ltt_path *buffer, const struct path *path);

static inline void ltt_path_put(struct ltt_path *buffer)
{
	kfree(buffer->heap);
}

#endif /* _LTT_PATH_H */
