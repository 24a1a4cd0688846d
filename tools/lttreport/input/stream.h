/* SPDX-License-Identifier: GPL-2.0 */
/* What the reader merges. native/ and babeltrace/ each give these. */
#ifndef LTTREPORT_STREAM_H
#define LTTREPORT_STREAM_H

#include "trace.h"

/* The part of a trace that is wanted. Elsewhere, what cannot bear on it may be left out. */
struct window {
	u64 from, to;
	bool files;		/* descriptors and names matter too */

	/* For an index. Without one, both are 0. */
	u64 step;		/* it may have a seek point at each multiple of this after the begin */
	u64 start;		/* no event before this is needed */
};

enum item {
	ITEM_EVENT,
	ITEM_BEGIN,		/* of time that the stream covers, with event.tid running */
	ITEM_END,		/* of that: a gap follows, unless an ITEM_BEGIN does at once */
	ITEM_GAP,		/* a gap begins, in which event.lost events were lost */
	ITEM_QUIET,		/* a live stream has nothing before this time */
};

struct stream {
	/* Goes to the next item, whose time is no earlier. False after the last. */
	bool (*advance)(struct stream *stream);
	void (*close)(struct stream *stream);
	u64 channel;		/* LTTng has a stream for each of these on each CPU */
	enum item item;
	/* Its time is that of any item. Its cpu is set from the start, and stays. */
	struct event event;
};

struct input_ops {
	/* Adds to the trace's extent and contents. An empty chunk begins at NO_PACKETS. */
	void (*inspect_chunk)(struct trace *trace, struct chunk *chunk);
	/* The rest, once those chunks are gone and the others are in order. */
	void (*inspect)(struct trace *trace);
	/* Adds the streams of the chunks from number @first on. Returns the first that is left. */
	unsigned int (*open)(struct trace *trace, unsigned int first, const struct window *window,
			     GPtrArray *streams);
};

#define NO_PACKETS	G_MAXUINT64

#endif /* LTTREPORT_STREAM_H */
