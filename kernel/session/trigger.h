/* SPDX-License-Identifier: GPL-2.0 */
/* Conditions on which the consumer of a flight recorder takes a snapshot. */
#ifndef _LTT_TRIGGER_H
#define _LTT_TRIGGER_H

#include <linux/atomic.h>
#include <linux/signal.h>

#include "stopwatch.h"

struct ltt_channel;

struct ltt_triggers {
	struct ltt_channel *channel;

	struct ltt_stopwatch slow, loop;
	DECLARE_BITMAP(signals, _NSIG + 1);

	atomic_t state;
	struct ltt_trigger fired;
};

/* The bytes that adding this rule would allocate. */
u64 ltt_triggers_need(const struct ltt_triggers *triggers, const struct ltt_rule *rule);
int ltt_triggers_add(struct ltt_triggers *triggers, const struct ltt_rule *rule);
int ltt_triggers_start(struct ltt_triggers *triggers);
void ltt_triggers_stop(struct ltt_triggers *triggers);
void ltt_triggers_destroy(struct ltt_triggers *triggers);
bool ltt_triggers_fired(struct ltt_triggers *triggers);
int ltt_triggers_fetch(struct ltt_triggers *triggers, struct ltt_trigger *fired);

#endif /* _LTT_TRIGGER_H */
