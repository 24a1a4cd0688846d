// SPDX-License-Identifier: GPL-2.0
/* The packets of a state dump. */
#include <linux/fs.h>
#include <linux/sched/signal.h>
#include <linux/sizes.h>
#include <linux/slab.h>

#include "buffer/read.h"
#include "writer.h"

#define DUMP_PACKET_SIZE	SZ_128K

static void packet_begin(struct ltt_dump *dump)
{
	/* The packet names this CPU and its running thread, at one instant. */
	guard(preempt)();
	ltt_stream_begin_packet(&dump->stream, dump->packet, ltt_stream_now(&dump->stream));
}

static int packet_write(struct ltt_dump *dump)
{
	size_t size = ltt_stream_end_packet(&dump->stream, ltt_stream_now(&dump->stream));
	loff_t *pos = dump->file->f_mode & FMODE_STREAM ? NULL : &dump->file->f_pos;

	return ltt_write_whole(dump->file, dump->packet, size, pos);
}

bool ltt_dump_has_room(const struct ltt_dump *dump)
{
	return dump->stream.pos + LTT_DUMP_ROOM <= (u8 *)dump->packet + DUMP_PACKET_SIZE;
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

int ltt_dump_run(struct ltt_dump *dump, int (*fill)(struct ltt_dump *dump))
{
	int err;

	dump->packet = kvmalloc(DUMP_PACKET_SIZE, GFP_KERNEL);
	if (!dump->packet)
		return -ENOMEM;
	dump->stream.on = true;
	dump->stream.id = LTT_STREAM_STATEDUMP;
	dump->stream.packet_size = DUMP_PACKET_SIZE;

	packet_begin(dump);
	err = fill(dump) ?: packet_write(dump);
	kvfree(dump->packet);
	return err;
}
