// SPDX-License-Identifier: GPL-2.0
/* Feeds models with their traces' events, and with what hindsight adds. */
#include "hindsight.h"
#include "input/reader.h"
#include "model/step.h"
#include "replay.h"

struct feed {
	struct model *model;
	struct reader *reader;
	struct window window;
	const struct event *next;
	struct hindsight *hindsight;
	u64 due;		/* the sequence number at which that has more to tell */
};

static void feed_open(struct feed *feed, struct model *model)
{
	const struct trace *trace = model->trace;
	const bool whole = model->from == trace->begin && model->to == trace->end;
	const struct window *window = whole || model->reads_outside ? NULL : &feed->window;

	*feed = (struct feed){
		.model = model,
		.window = { model->from, model->to, model->track_files },
		.due = G_MAXUINT64,
	};
	if (model->trace->has_dump) {
		feed->hindsight = hindsight_gather(model, window);
		feed->due = hindsight_apply(feed->hindsight, model);
	}
	feed->reader = reader_open(model->trace, window);
}

/* At the trace's end, this closes the feed and gives false. */
static bool feed_fetch(struct feed *feed)
{
	feed->next = reader_next(feed->reader);
	if (G_LIKELY(feed->next))
		return true;
	reader_close(feed->reader);
	model_finish(feed->model);
	if (feed->hindsight)
		hindsight_free(feed->hindsight);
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
