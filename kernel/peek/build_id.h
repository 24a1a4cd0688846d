/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _LTT_PEEK_BUILD_ID_H
#define _LTT_PEEK_BUILD_ID_H

#include <linux/types.h>

struct file;

/*
 * Returns the size of the GNU build id, or 0. It never sleeps, so it finds only one that lies
 * in the file's first page, and only if that is in the page cache.
 */
unsigned int ltt_build_id(struct file *file, u8 *id, unsigned int room);

#endif /* _LTT_PEEK_BUILD_ID_H */
