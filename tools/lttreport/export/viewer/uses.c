// SPDX-License-Identifier: GPL-2.0
#include "report/use.h"
#include "uses.h"

/* As in page/files.js. */
enum { IN_NO_CALL, IN_UNCHARGED_CALL, IN_CHARGED_CALL };

struct source {
	struct page *page;
	struct sheet *sheet;
	const struct host *host;
	struct access_decoder *decoder;
};

static void on_access(void *data, const struct access *access)
{
	const struct source *source = data;
	const struct thread *thread = access->thread;
	const struct host *host = source->host;
	const bool in_call = thread_is_real(thread) && thread->call.active;
	struct use use = use_of(host->model->machine, access);
	struct sheet *sheet = source->sheet;

	if (!use_belongs_in_sets(access->name))
		use.sets = 0;
	if (!host_counts(host, thread, host->model->now) ||
	    (use.kind == USE_UNCOUNTED && !use.sets))
		return;
	if (in_call)
		page_thread_lane(source->page, host, thread)->call_is_needed = true;
	sheet_row(sheet);
	sheet_time(sheet, "time", host->model->now);
	sheet_number(sheet, "host", host_number(host));
	sheet_number(sheet, "thread", page_thread_number(source->page, host, thread));
	sheet_text(sheet, "path", access->name);
	sheet_number(sheet, "kind", use.kind);
	sheet_number(sheet, "bytes", use.failed ? -1 : (s64)use.bytes);
	sheet_number(sheet, "sets", use.sets);
	sheet_number(sheet, "in_call", !in_call ? IN_NO_CALL :
		     use_takes_time(&thread->call) ? IN_CHARGED_CALL : IN_UNCHARGED_CALL);
	/* Its call has no row yet, and will be the thread's first from this row on. */
	sheet_counter(sheet, "calls_before", source->page->nr_calls);
}

static void on_event(void *data, struct thread *thread, const struct event *event)
{
	const struct source *source = data;

	if (!source->page->merged)
		access_decode(source->decoder, thread, event);
}

struct sheet *uses_new(struct page *page)
{
	return page_detail_sheet(page, "uses");
}

void uses_watch(struct page *page, struct sheet *sheet, const struct host *host)
{
	static const struct observer observer = { .event = on_event };
	struct source *source = g_new(struct source, 1);

	*source = (struct source){ page, sheet, host,
				   access_decoder_new(host->model, on_access, source) };
	model_watch(host->model, &observer, source);
}
