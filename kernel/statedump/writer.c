// SPDX-License-Identifier: GPL-2.0
/* The packets of a state dump. What goes in them is in probes/statedump.c. */
#include <linux/fs.h>
#include <linux/sched/signal.h>
#include <linux/sizes.h>
#include <linux/slab.h>

#include "dump.h"
#include "session.h"

#define DUMP_PACKET_SIZE	SZ_128K

static void packet_begin(struct ltt_dump *dump)
{
	/* The packet names this CPU and its running thread, at one instant. */
	guard(preempt)();
	ltt_stream_begin_packet(&dump->stream, dump->packet, ltt_stream_now(&dump->stream));
}

static int packet_write(struct ltt_dump *dump)
{
	size_t left = ltt_stream_end_packet(&dump->stream, ltt_stream_now(&dump->stream));
	loff_t *pos = dump->file->f_mode & FMODE_STREAM ? NULL : &dump->file->f_pos;
	const void *bytes = dump->packet;
	ssize_t written;

	for (; left; bytes += written, left -= written) {
		written = kernel_write(dump->file, bytes, left, pos);
		/* Restarting the ioctl would write a second dump after half of this one. */
		if (written == -ERESTARTSYS)
			return -EINTR;
		if (written <= 0)
			return written ?: -EIO;
	}
	return 0;
}

bool ltt_dump_has_room(const struct ltt_dump *dump)
{
	return dump->stream.pos + PATH_MAX + LTT_OVERHEAD_MAX <=
	       (u8 *)dump->packet + DUMP_PACKET_SIZE;
}

int ltt_dump_make_room(struct ltt_dump *dump)
{
	int err;

	cond_resched();
	if (fatal_signal_pending(current))
		return -EINTR;
	if (ltt_dump_has_room(dump))
		return 0;
	err = packet_write(dump);
	if (!err)
		packet_begin(dump);
	return err;
}

static bool dump_is_wanted(const struct ltt_dump *dump)
{
	unsigned int i;

	for_each_set_bit(i, dump->enabled, ltt_catalog.count)
		if (ltt_catalog.events[i]->flags & LTT_EVENT_STATEDUMP)
			return true;
	return false;
}

/* Runs without the session's lock, so that its buffers can be drained meanwhile. */
long ltt_dump_to_file(struct ltt_session *session, struct file *file)
{
	struct ltt_dump *dump __free(kfree) = kzalloc(sizeof(*dump), GFP_KERNEL);
	int err;

	if (!dump)
		return -ENOMEM;
	scoped_guard(mutex, &session->lock) {
		if (!session->metadata)
			return -ENODATA;
		bitmap_copy(dump->enabled, session->enabled, LTT_EVENTS_MAX);
	}
	if (!dump_is_wanted(dump))
		return 0;

	dump->packet = kvmalloc(DUMP_PACKET_SIZE, GFP_KERNEL);
	if (!dump->packet)
		return -ENOMEM;
	dump->file = file;
	dump->stream.on = true;
	dump->stream.id = LTT_STREAM_STATEDUMP;
	dump->stream.context = session->config.context;
	dump->stream.packet_size = DUMP_PACKET_SIZE;
	dump->stream.filter = session->filter;

	packet_begin(dump);
	err = ltt_catalog.dump(dump) ?: packet_write(dump);
	kvfree(dump->packet);
	return err ?: min_t(u64, dump->stream.events, INT_MAX);
}
