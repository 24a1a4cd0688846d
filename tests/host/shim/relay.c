// SPDX-License-Identifier: GPL-2.0
/* Relay's buffers, which here are poisoned whenever they hold nothing. */
#include <sanitizer/asan_interface.h>

static struct rchan_buf *fenced;

static void *subbuf(const struct rchan_buf *buf, size_t count)
{
	return buf->start + count % buf->chan->n_subbufs * buf->chan->subbuf_size;
}

void host_relay_fence(struct rchan_buf *buf)
{
	if (fenced)
		ASAN_UNPOISON_MEMORY_REGION(fenced->start,
					    fenced->chan->n_subbufs * fenced->chan->subbuf_size);
	fenced = buf;
	if (!buf)
		return;
	ASAN_POISON_MEMORY_REGION(buf->start, buf->chan->n_subbufs * buf->chan->subbuf_size);
	ASAN_UNPOISON_MEMORY_REGION(buf->data, buf->chan->subbuf_size);
}

struct rchan *relay_open(const char *name, struct dentry *parent, size_t size, size_t count,
			 const struct rchan_callbacks *cb, void *data)
{
	struct rchan *chan = vzalloc(sizeof(*chan));
	unsigned int cpu;

	*chan = (struct rchan){ size, count, cb, data };
	for_each_possible_cpu(cpu) {
		void *memory = vmalloc(size * count);

		chan->buf[cpu] = vzalloc(sizeof(struct rchan_buf));
		*chan->buf[cpu] = (struct rchan_buf){ chan, memory, memory, .cpu = cpu };
	}
	return chan;
}

void relay_close(struct rchan *chan)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu) {
		vfree(chan->buf[cpu]->start);
		vfree(chan->buf[cpu]);
	}
	vfree(chan);
}

bool relay_buf_full(struct rchan_buf *buf)
{
	return buf->subbufs_produced - buf->subbufs_consumed >= buf->chan->n_subbufs;
}

size_t relay_switch_subbuf(struct rchan_buf *buf, size_t length)
{
	const size_t refused = buf->chan->subbuf_size + 1;
	void *next;

	buf->subbufs_produced += buf->offset != refused;
	host_step();
	next = subbuf(buf, buf->subbufs_produced);
	if (!buf->chan->cb->subbuf_start(buf, next, buf->data, 0)) {
		buf->offset = refused;
		return 0;
	}
	buf->offset = 0;
	buf->data = next;
	host_relay_fence(fenced);
	return length;
}

void relay_subbufs_consumed(struct rchan *chan, unsigned int cpu, size_t count)
{
	struct rchan_buf *buf = chan->buf[cpu];

	assert(count == 1 && buf->subbufs_consumed != buf->subbufs_produced);
	memset(subbuf(buf, buf->subbufs_consumed++), host_poison, chan->subbuf_size);
	host_step();
}
