/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LTTREPORT_READER_H
#define LTTREPORT_READER_H

#include "stream.h"

struct reader;

/*
 * Gives a trace's events in order of time, with EV_GAP_BEGIN and EV_GAP_END around
 * the times when a CPU is not covered. Every CPU starts with the former. @window
 * may be NULL for all events. Two readings with one window give the same sequence.
 */
struct reader *reader_open(struct trace *trace, const struct window *window);
/* NULL at the end. */
const struct event *reader_next(struct reader *reader);
void reader_close(struct reader *reader);

#endif /* LTTREPORT_READER_H */
