/* SPDX-License-Identifier: GPL-2.0 */
/* Copies libbabeltrace2's events into our plain ones. */
#ifndef LTTREPORT_CONVERT_H
#define LTTREPORT_CONVERT_H

#include <babeltrace2/babeltrace.h>

#include "input/trace.h"

/* For event_class_free(). */
struct event_class *convert_class(const struct bt_event_class *source, const struct trace *trace);
/* The fields of @event go into @bytes. Its time and its CPU are left as they are. */
void convert_event(struct event *event, const struct event_class *class,
		   const struct bt_event *source, GString *bytes);

#endif /* LTTREPORT_CONVERT_H */
