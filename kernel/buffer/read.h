/* SPDX-License-Identifier: GPL-2.0 */
/* The consumer's side of a channel. */
#ifndef _LTT_READ_H
#define _LTT_READ_H

#include "channel.h"

/* These two may be called at any time. The second gives NULL if there is no such buffer. */
bool ltt_channel_readable(struct ltt_channel *channel);
const u8 *ltt_channel_buffer(struct ltt_channel *channel, u32 cpu);

long ltt_channel_read(struct ltt_channel *channel, const struct ltt_read *request);
int ltt_channel_peek(struct ltt_channel *channel, struct ltt_packet *header);
int ltt_channel_save(struct ltt_channel *channel, const struct ltt_save *request,
		     struct file *file);
int ltt_channel_stats(struct ltt_channel *channel, struct ltt_stats *stats);

/* kernel_write() until all is written. @pos is NULL for a stream. */
int ltt_write_whole(struct file *file, const void *bytes, size_t size, loff_t *pos);

#endif /* _LTT_READ_H */
