/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LTTREPORT_LIVE_INPUT_H
#define LTTREPORT_LIVE_INPUT_H

#include "input/stream.h"
#include "tap.h"

extern const struct input_ops live_input;

/* The trace of a session that has been started. It can be replayed once. */
struct trace *live_trace_new(struct tap *tap);

#endif /* LTTREPORT_LIVE_INPUT_H */
