// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "export/timeline.h"
#include "spans.h"

/* A merged segment has each state's share in so many parts. */
#define SHARES	1000

struct source {
	struct spans *spans;
	const struct host *host;
	GArray *gaps;		/* by CPU: when its last one began */
	u64 ending;
};

struct spans {
	struct page *page;
	struct sheet *sheet, *gaps;
	struct timeline *timeline;	/* in case the page becomes merged */
	struct source *sources;
	u64 events;
};

/* A lane's spans leave no hole, so only the first needs a time. */
static u32 extend(struct lane *lane, u64 from)
{
	if (!lane->has_spans)
		lane->begin = from;
	lane->has_spans = true;
	return lane->number;
}

static void on_span(void *data, struct thread *thread, enum state state, u64 from, u64 to)
{
	const struct source *source = data;
	struct sheet *sheet = source->spans->sheet;
	struct page *page = source->spans->page;

	if (page->merged)
		return;
	sheet_row(sheet);
	sheet_number(sheet, "thread", thread_is_real(thread) ?
		     extend(page_thread_lane(page, source->host, thread), from) : 0);
	sheet_number(sheet, "cpu", thread->cpu ?
		     extend(page_cpu_lane(page, source->host, thread->cpu->id), from) : 0);
	sheet_number(sheet, "state", state);
	sheet_number(sheet, "length", to - from);
}

/* Every CPU begins with a gap, which is no flaw unless events were lost in it. */
static void on_gap(const struct source *source, const struct event *event)
{
	const struct host *host = source->host;
	struct sheet *sheet = source->spans->gaps;
	u64 *began;

	if (event->cpu >= source->gaps->len)
		g_array_set_size(source->gaps, event->cpu + 1);
	began = &g_array_index(source->gaps, u64, event->cpu);
	if (event->type == EV_GAP_BEGIN) {
		*began = event->time;
		return;
	}
	*began = MAX(*began, host->trace->begin);
	if ((*began == host->trace->begin && !event->lost) ||
	    !host_overlaps(host, *began, event->time))
		return;
	sheet_row(sheet);
	sheet_number(sheet, "cpu", page_cpu_lane(source->spans->page, host, event->cpu)->number);
	sheet_time(sheet, "begin", *began);
	sheet_time(sheet, "end", event->time);
	sheet_number(sheet, "lost", event->lost);
}

static void on_event(void *data, struct thread *thread, const struct event *event)
{
	struct source *source = data;
	struct spans *spans = source->spans;

	if (event->type == EV_GAP_BEGIN || event->type == EV_GAP_END) {
		if (host_is_ending(source->host, event))
			source->ending = MIN(source->ending, event->time);
		if (event->cpu != CPU_NONE)
			on_gap(source, event);
	} else if (host_overlaps(source->host, event->time, event->time) &&
		   ++spans->events == MAX_DETAILED_EVENTS + 1) {
		page_merge(spans->page);
	}
}

struct spans *spans_watch(struct page *page)
{
	static const struct observer observer = { .event = on_event, .span = on_span };
	struct spans *spans = g_new0(struct spans, 1);

	spans->page = page;
	spans->sheet = page_detail_sheet(page, "spans");
	spans->gaps = pack_sheet(page->pack, "gaps");
	spans->timeline = timeline_start(page->fleet);
	spans->sources = g_new(struct source, page->fleet->nr_hosts);
	for_each_host(host, page->fleet) {
		struct source *source = &spans->sources[host_number(host)];

		*source = (struct source){ spans, host, g_array_new(false, true, sizeof(u64)),
					   host->model->to };
		model_watch(host->model, &observer, source);
	}
	return spans;
}

static void put_track(struct page *page, struct sheet *sheet, const struct track *track)
{
	struct lane *lane = track->thread ? page_thread_lane(page, track->host, track->thread) :
					    page_cpu_lane(page, track->host, track->cpu);

	for (unsigned int i = 0; i < track->segments->len; i++) {
		const struct segment *segment = &g_array_index(track->segments, struct segment, i);

		sheet_row(sheet);
		sheet_number(sheet, "lane", extend(lane, track->begin));
		sheet_number(sheet, "state", segment->state);
		sheet_number(sheet, "length", segment->length);
		sheet_text(sheet, "label", track->thread ? NULL : segment->label);
		for (int state = 0; state < NR_STATES; state++)
			sheet_number(sheet, state_name(state), segment->state != STATE_MIXED ? 0 :
				     lround((double)segment->in[state] * SHARES / segment->length));
	}
}

u64 spans_finish(const struct spans *spans)
{
	const GPtrArray *tracks = spans->timeline->tracks;
	struct sheet *sheet = pack_sheet(spans->page->pack, "segments");

	if (!spans->page->merged)
		return 0;
	for (unsigned int i = 0; i < tracks->len; i++)
		put_track(spans->page, sheet, tracks->pdata[i]);
	return spans->timeline->quantum;
}

u64 spans_events(const struct spans *spans)
{
	return spans->events;
}

u64 spans_ending(const struct spans *spans, const struct host *host)
{
	return spans->sources[host_number(host)].ending;
}
