/* SPDX-License-Identifier: GPL-2.0 */
/* Reads an index. */
#ifndef LTTREPORT_INDEX_READ_H
#define LTTREPORT_INDEX_READ_H

#include "place.h"

struct index;

/* NULL if it is missing, stale, damaged or another user's. */
struct index *index_open(const struct index_place *place, const struct trace *trace);
void index_close(struct index *index);

/*
 * Moves *@from back and *@to on to seek points, or to 0 and G_MAXUINT64 if there are none.
 * Then index_next() leaves out the events between them.
 */
void index_leave_out(struct index *index, u64 *from, u64 *to);
/* It gives NULL once for the part that is left out, and then again at the end. */
const struct event *index_next(struct index *index);

#endif /* LTTREPORT_INDEX_READ_H */
