/* SPDX-License-Identifier: GPL-2.0 */
/* The events that have probes, for the catalog. Each list ends with NULL. */
#ifndef _LTT_PROBE_EVENTS_H
#define _LTT_PROBE_EVENTS_H

#include "schema/event.h"

extern struct ltt_event *const ltt_block_events[];
extern struct ltt_event *const ltt_cgroup_events[];
extern struct ltt_event *const ltt_code_events[];
extern struct ltt_event *const ltt_exec_identity_events[];
extern struct ltt_event *const ltt_identity_events[];
extern struct ltt_event *const ltt_irq_events[];
extern struct ltt_event *const ltt_module_events[];
extern struct ltt_event *const ltt_net_events[];
extern struct ltt_event *const ltt_register_events[];
extern struct ltt_event *const ltt_sched_events[];
extern struct ltt_event *const ltt_signal_events[];
extern struct ltt_event *const ltt_site_events[];
extern struct ltt_event *const ltt_syscall_events[];
extern struct ltt_event *const ltt_wait_events[];

/* This one ends with a bundle that has no members. */
extern const struct ltt_bundle ltt_bundles[];

#endif /* _LTT_PROBE_EVENTS_H */
