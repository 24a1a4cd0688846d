/* SPDX-License-Identifier: GPL-2.0 */
/* The state dump: what a reader would know had the trace begun at boot. */
#ifndef _LTT_DUMP_H
#define _LTT_DUMP_H

#include <linux/types.h>

struct file;
struct ltt_filter;
struct ltt_symbols;

/* Write those of @events that belong to the dump. Returns how many were written. */
long ltt_dump_to_file(struct file *file, const unsigned long *events, u32 context,
		      struct ltt_filter *filter, struct ltt_symbols *symbols);

#endif /* _LTT_DUMP_H */
