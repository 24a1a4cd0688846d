// SPDX-License-Identifier: GPL-2.0
#include "native/skim.h"
#include "splice.h"

void splice_open(struct splice *splice, struct trace *trace, const struct window *window,
		 struct index *index)
{
	u64 *start = &splice->window.start;

	*splice = (struct splice){ .index = index, .trace = trace };
	if (!index) {
		splice->reader = reader_open(trace, window);
		return;
	}
	splice->window = *window;
	*start = window->from;
	splice->stop = window->to;
	skim_cover_dumps(trace, window, start, &splice->stop);
	index_leave_out(index, start, &splice->stop);
}

void splice_close(struct splice *splice)
{
	g_clear_pointer(&splice->reader, reader_close);
}

const struct event *splice_next_with_index(struct splice *splice)
{
	const struct event *event;

	if (!splice->reader) {
		event = index_next(splice->index);
		if (event || splice->is_past)
			return event;
		splice->reader = reader_open(splice->trace, &splice->window);
	}
	do {
		event = reader_next(splice->reader);
	} while (event && event->time < splice->window.start);
	if (event && event->time < splice->stop)
		return event;
	splice_close(splice);
	splice->is_past = true;
	return index_next(splice->index);
}
