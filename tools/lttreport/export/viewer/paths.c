// SPDX-License-Identifier: GPL-2.0
#include "paths.h"
#include "report/chain.h"

#define MAX_RIVALS	300000

struct source {
	const struct page *page;
	const struct host *host;
	struct chains *chains;
};

struct paths {
	struct page *page;
	struct sheet *sheet;
	GPtrArray *sources;
	GHashTable *numbers;	/* by step: its row, counted from 1 */
};

struct paths *paths_new(struct page *page)
{
	struct paths *paths = g_new(struct paths, 1);

	*paths = (struct paths){ page, pack_sheet(page->pack, "steps"),
				 g_ptr_array_new_with_free_func(g_free),
				 g_hash_table_new(NULL, NULL) };
	return paths;
}

/* Chains grow with the trace, and a merged page has no use for them. */
static void on_event(void *data, struct thread *thread, const struct event *event)
{
	const struct source *source = data;

	if (!source->page->merged)
		return;
	model_unwatch(source->host->model, source->chains);
	model_unwatch(source->host->model, source);
}

void paths_watch(struct paths *paths, const struct host *host)
{
	static const struct observer observer = { .event = on_event };
	struct source *source = g_new(struct source, 1);

	*source = (struct source){ paths->page, host, chains_watch(host->model) };
	chains_limit_rivals(source->chains, MAX_RIVALS);
	g_ptr_array_add(paths->sources, source);
	model_watch(host->model, &observer, source);
}

/* 0 for NULL, and for a step that has no row yet. */
static u32 number_of(const struct paths *paths, const struct step *step)
{
	return GPOINTER_TO_UINT(g_hash_table_lookup(paths->numbers, step));
}

static void put_step(struct paths *paths, const struct host *host, const struct step *step)
{
	struct sheet *sheet = paths->sheet;

	sheet_row(sheet);
	g_hash_table_insert(paths->numbers, (void *)step, GUINT_TO_POINTER(sheet_rows(sheet)));
	sheet_number(sheet, "back",
		     step->before ? sheet_rows(sheet) - number_of(paths, step->before) : 0);
	sheet_time(sheet, "end", step->end);
	sheet_number(sheet, "thread", page_thread_number(paths->page, host, step->thread));
	sheet_number(sheet, "activity", step->activity);
	sheet_text(sheet, "call", step->call ? step->call->name : NULL);
	sheet_text(sheet, "cause", step->cause);
	/* An idle CPU has no lane of a thread. */
	sheet_number(sheet, "rival", step->rival && !thread_is_real(step->rival) ? -1 :
		     (s64)page_thread_number(paths->page, host, step->rival));
	sheet_number(sheet, "inferred", step->inferred);
}

static void put_host_paths(struct paths *paths, const struct source *source)
{
	const GPtrArray *threads = source->host->model->threads;
	const u64 ended = chains_rivals_ended(source->chains);
	g_autoptr(GPtrArray) fresh = g_ptr_array_new();

	if (ended)
		host_note(source->host, "so many threads waited for a CPU that after %.6f the page's critical paths do not say who had it; 'lttreport critical-path' does",
			  (double)(ended - paths->page->fleet->extent.begin) / NSEC_PER_SEC);
	for (unsigned int i = 0; i < threads->len; i++) {
		const struct thread *thread = threads->pdata[i];
		const struct step *last = chain_of(source->chains, thread);

		if (!host_selects(source->host, thread) ||
		    !host_overlaps(source->host, thread->begin, thread->end))
			continue;
		for (const struct step *at = last; at && !number_of(paths, at); at = at->before)
			g_ptr_array_add(fresh, (void *)at);
		while (fresh->len)
			put_step(paths, source->host,
				 g_ptr_array_steal_index(fresh, fresh->len - 1));
		page_thread_lane(paths->page, source->host, thread)->last_step =
			number_of(paths, last);
	}
}

void paths_finish(struct paths *paths)
{
	for (unsigned int i = 0; i < paths->sources->len && !paths->page->merged; i++)
		put_host_paths(paths, paths->sources->pdata[i]);
	g_hash_table_unref(paths->numbers);
}
