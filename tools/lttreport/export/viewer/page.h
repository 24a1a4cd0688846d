/* SPDX-License-Identifier: GPL-2.0 */
/* What the parts that gather the data of a page have in common. */
#ifndef LTTREPORT_VIEWER_PAGE_H
#define LTTREPORT_VIEWER_PAGE_H

#include "pack.h"
#include "report/fleet.h"

/* With more events than this in its window, a page is merged: see docs/viewer.md. */
#define MAX_DETAILED_EVENTS	5000000

/* A thread or a CPU. Its number is its place in page->lanes, counted from 1. */
struct lane {
	u32 number;
	const struct host *host;
	const struct thread *thread;	/* NULL for a CPU */
	unsigned int cpu;
	bool has_spans;
	u64 begin;			/* of the first */
	bool call_is_needed;		/* a use of a file refers to the call that it is in */
	u32 last_step;			/* of its critical path, counted from 1 */
};

struct page {
	struct fleet *fleet;
	struct pack *pack;
	bool merged;
	u32 nr_calls;			/* in the sheet so far */

	GPtrArray *lanes;
	struct lane_index {
		GPtrArray *threads, *cpus;	/* by serial and by number, with holes */
	} *by_host;
	GPtrArray *details;		/* the sheets that a merged page does without */
};

struct page *page_new(struct fleet *fleet);
void page_free(struct page *page);
/* A sheet that is emptied when the page becomes merged, which a writer must check for. */
struct sheet *page_detail_sheet(struct page *page, const char *name);
void page_merge(struct page *page);

/* Each makes the lane if there is none. @thread must be real. */
struct lane *page_thread_lane(struct page *page, const struct host *host,
			      const struct thread *thread);
struct lane *page_cpu_lane(struct page *page, const struct host *host, unsigned int cpu);

static inline unsigned int host_number(const struct host *host)
{
	return host - host->fleet->hosts;
}

/* The number of its lane; 0 for NULL, an idle task or a stand-in. */
static inline u32 page_thread_number(struct page *page, const struct host *host,
				     const struct thread *thread)
{
	return thread && thread_is_real(thread) ? page_thread_lane(page, host, thread)->number : 0;
}

#endif /* LTTREPORT_VIEWER_PAGE_H */
