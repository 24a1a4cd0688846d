/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LTTREPORT_LTTNG_H
#define LTTREPORT_LTTNG_H

#include "event.h"

/* Without @syscalls, its syscall events have no meaning. */
enum event_type lttng_event_type(const char *name, bool syscalls);
const char *lttng_label(enum field field, u64 value);
const char *lttng_field_name(enum event_type type, const char *name);
const char *lttng_syscall_name(const char *event_name, bool *compat);
enum task_state lttng_switch_state(s64 state);
enum task_state lttng_dump_state(s64 status);

#endif /* LTTREPORT_LTTNG_H */
