/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A trace's events for a window. With an index, only the part around the window
 * comes from the trace's own packets:
 *
 *   index ... | seek point | packets ... window ... packets | seek point | index ...
 */
#ifndef LTTREPORT_SPLICE_H
#define LTTREPORT_SPLICE_H

#include "index/read.h"
#include "reader.h"

struct splice {
	struct index *index;	/* or NULL */
	struct reader *reader;	/* NULL while the events come from the index */
	struct trace *trace;
	struct window window;
	u64 stop;		/* the seek point after the window */
	bool is_past;
};

/* @window and @index may be NULL. Two splices of one index cannot be open at once. */
void splice_open(struct splice *splice, struct trace *trace, const struct window *window,
		 struct index *index);
void splice_close(struct splice *splice);
const struct event *splice_next_with_index(struct splice *splice);

/* NULL at the end. */
static inline const struct event *splice_next(struct splice *splice)
{
	return splice->index ? splice_next_with_index(splice) : reader_next(splice->reader);
}

#endif /* LTTREPORT_SPLICE_H */
