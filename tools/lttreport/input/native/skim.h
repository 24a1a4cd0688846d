/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Outside a window, most events cannot change any answer about it. From the exit of one
 * syscall to the exit of a later one, a thread may have kept its CPU and changed nothing
 * that the model remembers. The model is then in the same state at both exits, and all
 * between them can be skipped.
 */
#ifndef LTTREPORT_SKIM_H
#define LTTREPORT_SKIM_H

#include "decode.h"
#include "input/stream.h"

struct skim {
	u64 from, to;		/* the window, by the clock in the files */
	u64 start;		/* the window's, likewise */
	u64 begin, step, next_point;	/* no run may cross a seek point of an index */
	bool files;
	bool passing[NR_EVENT_TYPES];	/* those that leave nothing behind once the call is over */
	/* By the id in a compact header. A stride is the size of a passing event, or 0. */
	u8 strides[EXTENDED_ID + 1];
	bool is_exit[EXTENDED_ID + 1], needs_look[EXTENDED_ID + 1];
};

bool skim_is_possible(const struct trace *trace);
/* Whether such an event leaves nothing behind once its call is over, whatever its fields are. */
bool skim_passes(const struct trace *trace, enum event_type type, bool files);

/* Without a window, nothing is skipped. */
void skim_init(struct skim *skim, const struct trace *trace, const struct layout *layout,
	       const struct window *window);

/* Whether the state dump of chunk number @index can bear on the window. */
bool skim_needs_dump(const struct trace *trace, const struct window *window, unsigned int index);
/* Widens *@from and *@to to hold the dumps that this window needs and another may not. */
void skim_cover_dumps(const struct trace *trace, const struct window *window, u64 *from, u64 *to);

/* @decoder is just past a syscall's exit outside the window. This moves it past later ones. */
void skim_calls(struct skim *skim, struct decoder *decoder);

#endif /* LTTREPORT_SKIM_H */
