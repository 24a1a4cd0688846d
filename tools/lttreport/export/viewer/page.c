// SPDX-License-Identifier: GPL-2.0
#include "page.h"

struct page *page_new(struct fleet *fleet)
{
	struct page *page = g_new0(struct page, 1);

	page->fleet = fleet;
	page->pack = pack_new(fleet->extent.begin);
	page->lanes = g_ptr_array_new_with_free_func(g_free);
	page->details = g_ptr_array_new();
	page->by_host = g_new(struct lane_index, fleet->nr_hosts);
	for (unsigned int i = 0; i < fleet->nr_hosts; i++)
		page->by_host[i] = (struct lane_index){ g_ptr_array_new(), g_ptr_array_new() };
	return page;
}

void page_free(struct page *page)
{
	for (unsigned int i = 0; i < page->fleet->nr_hosts; i++) {
		g_ptr_array_unref(page->by_host[i].threads);
		g_ptr_array_unref(page->by_host[i].cpus);
	}
	g_free(page->by_host);
	g_ptr_array_unref(page->details);
	g_ptr_array_unref(page->lanes);
	pack_free(page->pack);
	g_free(page);
}

struct sheet *page_detail_sheet(struct page *page, const char *name)
{
	struct sheet *sheet = pack_sheet(page->pack, name);

	g_ptr_array_add(page->details, sheet);
	return sheet;
}

void page_merge(struct page *page)
{
	page->merged = true;
	for (unsigned int i = 0; i < page->details->len; i++)
		sheet_clear(page->details->pdata[i]);
}

static struct lane *lane_in(struct page *page, void **slot, struct lane blank)
{
	if (!*slot) {
		blank.number = page->lanes->len + 1;
		*slot = g_memdup2(&blank, sizeof(blank));
		g_ptr_array_add(page->lanes, *slot);
	}
	return *slot;
}

struct lane *page_thread_lane(struct page *page, const struct host *host,
			      const struct thread *thread)
{
	return lane_in(page, array_slot(page->by_host[host_number(host)].threads, thread->serial),
		       (struct lane){ .host = host, .thread = thread });
}

struct lane *page_cpu_lane(struct page *page, const struct host *host, unsigned int cpu)
{
	return lane_in(page, array_slot(page->by_host[host_number(host)].cpus, cpu),
		       (struct lane){ .host = host, .cpu = cpu });
}
