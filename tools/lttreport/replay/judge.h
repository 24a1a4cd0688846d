/* SPDX-License-Identifier: GPL-2.0 */
/* How long an event matters to the model, and to the reports of a window elsewhere. */
#ifndef LTTREPORT_JUDGE_H
#define LTTREPORT_JUDGE_H

#include "model/model.h"

enum effect {
	EFFECT_NONE,
	EFFECT_TIMES,		/* it only tells in which state some thread spends its time */
	EFFECT_PASSES,		/* once its thread is at rest again, nothing is left of it */
	EFFECT_OPENS,		/* the same once the descriptor is closed */
	EFFECT_CLOSES,
	EFFECT_LASTS,
	EFFECT_DEPENDS,		/* on the exact state of other threads and their files */
};

struct judge;

struct judge *judge_new(struct model *model);
void judge_free(struct judge *judge);
/* Call it for every event, before the model takes that in. */
enum effect judge_event(struct judge *judge, const struct event *event);

#endif /* LTTREPORT_JUDGE_H */
