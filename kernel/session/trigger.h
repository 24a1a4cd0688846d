/* SPDX-License-Identifier: GPL-2.0 */
/* Conditions on which the consumer of a flight recorder takes a snapshot. */
#ifndef _LTT_TRIGGER_H
#define _LTT_TRIGGER_H

#include <linux/atomic.h>
#include <linux/signal.h>

#include "schema/syscalls.h"

struct ltt_channel;

struct ltt_triggers {
	struct ltt_channel *channel;

	u32 *entered;			/* by tid: when its syscall began, or 0 */
	u32 slow;			/* the threshold, in the same unit */
	bool some_syscalls;
	struct ltt_syscall_set syscalls;

	DECLARE_BITMAP(signals, _NSIG + 1);

	atomic_t state;
	struct ltt_trigger fired;
};

#define LTT_TRIGGER_SLOW_MEMORY	(PID_MAX_LIMIT * sizeof(u32))

int ltt_triggers_add(struct ltt_triggers *triggers, const struct ltt_rule *rule);
int ltt_triggers_start(struct ltt_triggers *triggers);
void ltt_triggers_stop(struct ltt_triggers *triggers);
void ltt_triggers_destroy(struct ltt_triggers *triggers);
bool ltt_triggers_fired(struct ltt_triggers *triggers);
int ltt_triggers_fetch(struct ltt_triggers *triggers, struct ltt_trigger *fired);

#endif /* _LTT_TRIGGER_H */
