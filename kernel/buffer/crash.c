// SPDX-License-Identifier: GPL-2.0
/*
 * Nothing runs at the time of a panic: it may be too late for that. The index
 * is made beforehand, and needs neither symbols nor page tables to follow. Its
 * layout is struct ltt_crash_index in the uapi.
 */
#include <linux/io.h>
#include <linux/mm.h>
#include <linux/relay.h>

#include "crash.h"
#include "stream.h"

#define PAGES_PER_INDEX	((PAGE_SIZE - sizeof(struct ltt_crash_index)) / sizeof(u64))

/*
 * Recovery reads the writer's position from the stream, so that must be in the
 * dump. Not from kmalloc(): since Linux 6.2, a slab keeps a count where other
 * pages have their mapping. If the count is odd, makedumpfile 1.7.2 takes the
 * slab for a process's memory, and leaves it out.
 */
struct ltt_stream *ltt_crash_alloc_stream(unsigned int cpu)
{
	struct page *page = alloc_pages_node(cpu_to_node(cpu), GFP_KERNEL | __GFP_ZERO, 0);

	BUILD_BUG_ON(sizeof(struct ltt_stream) > PAGE_SIZE);
	return page ? page_address(page) : NULL;
}

void ltt_crash_free_stream(struct ltt_stream *stream)
{
	free_page((unsigned long)stream);
}

void ltt_crash_withdraw(struct list_head *index)
{
	struct page *page, *next;

	list_for_each_entry_safe(page, next, index, lru) {
		list_del(&page->lru);
		/* A free page keeps its content, and a dump has those too. */
		memzero_explicit(page_address(page), sizeof(struct ltt_crash_index));
		__free_page(page);
	}
}

/* List the pages of the vmapped @object, under copies of @header. */
static int publish(struct list_head *index, struct ltt_crash_index *header,
		   const uuid_t *session, const void *object)
{
	u32 nr_pages = DIV_ROUND_UP(header->size, PAGE_SIZE), i;
	struct ltt_crash_index *entry;
	struct page *page;

	export_uuid(header->session, session);
	header->page_size = PAGE_SIZE;

	for (; header->first < nr_pages; header->first += header->count) {
		page = alloc_page(GFP_KERNEL | __GFP_ZERO);
		if (!page) {
			ltt_crash_withdraw(index);
			return -ENOMEM;
		}
		list_add(&page->lru, index);

		header->self = page_to_phys(page);
		header->count = min_t(u32, nr_pages - header->first, PAGES_PER_INDEX);
		entry = page_address(page);
		*entry = *header;
		for (i = 0; i < header->count; i++, object += PAGE_SIZE)
			entry->pages[i] = page_to_phys(vmalloc_to_page(object));
		barrier();
		strscpy(entry->magic, LTT_CRASH_MAGIC, sizeof(entry->magic));
	}
	return 0;
}

int ltt_crash_publish_metadata(struct list_head *index, const uuid_t *session,
			       const char *text, size_t size)
{
	struct ltt_crash_index header = { .object = LTT_CRASH_METADATA, .size = size };

	return publish(index, &header, session, text);
}

int ltt_crash_publish_stream(struct ltt_stream *stream, const uuid_t *session,
			     const struct rchan_buf *buf)
{
	struct ltt_crash_index header = {
		.object = stream->id,
		.size = buf->chan->subbuf_size * buf->chan->n_subbufs,
		.subbuf_size = buf->chan->subbuf_size,
		.word_size = sizeof(stream->pos),
		.base = (unsigned long)buf->start,
		.pos = virt_to_phys(&stream->pos),
		.time = virt_to_phys(&stream->time),
		.events = virt_to_phys(&stream->events),
	};

	return publish(&stream->crash_index, &header, session, buf->start);
}
