/* SPDX-License-Identifier: GPL-2.0 */
/* Index pages, by which a flight recorder is found in a memory dump. */
#ifndef _LTT_CRASH_H
#define _LTT_CRASH_H

#include <linux/list.h>
#include <linux/uuid.h>

struct ltt_stream;
struct rchan_buf;

/* A zeroed stream, in memory that makedumpfile keeps. */
struct ltt_stream *ltt_crash_alloc_stream(unsigned int cpu);
void ltt_crash_free_stream(struct ltt_stream *stream);

int ltt_crash_publish_metadata(struct list_head *index, const uuid_t *session,
			       const char *text, size_t size);
int ltt_crash_publish_stream(struct ltt_stream *stream, const uuid_t *session,
			     const struct rchan_buf *buf);
void ltt_crash_withdraw(struct list_head *index);

#endif /* _LTT_CRASH_H */
