/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LTTREPORT_READER_H
#define LTTREPORT_READER_H

#include "trace.h"

struct reader;

/*
 * Gives all of a trace's events in order of time, with EV_GAP_BEGIN and
 * EV_GAP_END around the times when a CPU is not covered. Every CPU starts with
 * the former. Two readings of a trace give the same sequence.
 */
struct reader *reader_open(struct trace *trace);
bool reader_next(struct reader *reader, struct event *event);
void reader_close(struct reader *reader);

#endif /* LTTREPORT_READER_H */
