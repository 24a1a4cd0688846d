/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LTTREPORT_FIELDS_H
#define LTTREPORT_FIELDS_H

#include "input/event.h"

/* Appends "name=value, ..." for every field, in the base that the trace gives. */
void event_format(GString *out, const struct event *event);
void event_format_json(GString *out, const struct event *event);

#endif /* LTTREPORT_FIELDS_H */
