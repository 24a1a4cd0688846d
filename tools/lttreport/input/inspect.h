/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LTTREPORT_INSPECT_H
#define LTTREPORT_INSPECT_H

#include "stream.h"

/* Fills in all that traces_find() did not. */
void trace_inspect(struct trace *trace);
const struct input_ops *trace_input(const struct trace *trace);

#endif /* LTTREPORT_INSPECT_H */
