// SPDX-License-Identifier: GPL-2.0
/* Feeds models with their traces' events, and with what hindsight adds. */
#include "hindsight.h"
#include "input/native/skim.h"
#include "model/step.h"
#include "replay.h"
#include "sieve.h"

/* More seek points make a larger index, and fewer make a window read more than it needs. */
#define MAX_SEEK_POINTS		256
#define EVENTS_PER_SEEK_POINT	1000

struct feed {
	struct model *model;
	struct splice splice;
	struct window window;
	const struct event *next;
	struct hindsight *hindsight;
	u64 due;		/* the sequence number at which that has more to tell */

	struct index_place place;
	struct index *index;	/* or NULL */
	struct sieve *sieve;	/* makes one, if there is none */
};

static void use_index(struct feed *feed)
{
	const struct trace *trace = feed->model->trace;
	const u64 points = CLAMP(trace->events / EVENTS_PER_SEEK_POINT, 1, MAX_SEEK_POINTS);
	const u64 step = (trace->end - trace->begin) / points + 1;

	if (!feed->model->sees_all || !skim_is_possible(trace) ||
	    !index_place_find(&feed->place, trace, feed->window.files))
		return;
	feed->index = index_open(&feed->place, trace);
	if (!feed->index)
		feed->sieve = sieve_new(feed->model, &feed->place, step);
	if (feed->index || feed->sieve)
		feed->window.step = step;
}

static void feed_open(struct feed *feed, struct model *model)
{
	struct trace *trace = model->trace;
	const bool whole = model->from == trace->begin && model->to == trace->end;
	const struct window *window = whole || model->reads_outside ? NULL : &feed->window;
	/* A syscall that ended just before the window still takes some of its user time. */
	const u64 from = model->from - MIN(model->syscall_bias, model->from - trace->begin);

	*feed = (struct feed){
		.model = model,
		.window = { .from = from, .to = model->to, .files = model->track_files },
		.due = G_MAXUINT64,
	};
	if (window)
		use_index(feed);
	if (trace->has_dump) {
		splice_open(&feed->splice, trace, window, feed->index);
		feed->hindsight = hindsight_gather(model, &feed->splice);
		splice_close(&feed->splice);
		feed->due = hindsight_apply(feed->hindsight, model);
	}
	splice_open(&feed->splice, trace, window, feed->index);
}

/* At the trace's end, this closes the feed and gives false. */
static bool feed_fetch(struct feed *feed)
{
	feed->next = splice_next(&feed->splice);
	if (G_LIKELY(feed->next))
		return true;
	splice_close(&feed->splice);
	g_clear_pointer(&feed->sieve, sieve_finish);
	g_clear_pointer(&feed->index, index_close);
	index_place_clear(&feed->place);
	model_finish(feed->model);
	g_clear_pointer(&feed->hindsight, hindsight_free);
	return false;
}

/* All but the last of @queue are sorted, with the earliest event at the end. */
static void sort_last(struct feed **queue, unsigned int count)
{
	struct feed *feed = queue[--count];

	for (; count && queue[count - 1]->next->time < feed->next->time; count--)
		queue[count] = queue[count - 1];
	queue[count] = feed;
}

void replay(struct model *const *models, unsigned int count)
{
	struct feed *feeds = g_new(struct feed, count), **queue = g_new(struct feed *, count);
	struct model *largest = models[0];
	unsigned int waiting = 0;

	for (unsigned int i = 0; i < count; i++) {
		if (models[i]->trace->bytes > largest->trace->bytes)
			largest = models[i];
		feed_open(&feeds[i], models[i]);
		queue[waiting] = &feeds[i];
		if (feed_fetch(&feeds[i]))
			sort_last(queue, ++waiting);
	}
	largest->shows_progress = true;

	while (waiting) {
		struct feed *feed = queue[waiting - 1];

		if (feed->sieve)
			sieve_step(feed->sieve, feed->next);
		else
			model_step(feed->model, feed->next);
		if (feed->model->sequence >= feed->due)
			feed->due = hindsight_apply(feed->hindsight, feed->model);
		if (!feed_fetch(feed))
			waiting--;
		else if (waiting > 1)
			sort_last(queue, waiting);
	}
	progress_clear();
	g_free(queue);
	g_free(feeds);
}
