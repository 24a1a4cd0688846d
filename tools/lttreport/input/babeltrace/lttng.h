/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LTTREPORT_LTTNG_H
#define LTTREPORT_LTTNG_H

#include "input/event.h"

/* Without @syscalls, its syscall events have no meaning. */
enum event_type lttng_event_type(const char *name, bool syscalls);
GArray *lttng_labels(const char *field);
const char *lttng_field_name(enum event_type type, const char *name);
const char *lttng_syscall_name(const char *event_name, bool *compat);
enum task_state lttng_task_state(enum field field, s64 state);

#endif /* LTTREPORT_LTTNG_H */
