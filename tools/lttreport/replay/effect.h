/* SPDX-License-Identifier: GPL-2.0 */
/* How long an event matters to the model, and to the reports of a window elsewhere. */
#ifndef LTTREPORT_EFFECT_H
#define LTTREPORT_EFFECT_H

#include "model/model.h"

enum effect {
	EFFECT_PASSES,		/* once its thread is at rest again, nothing is left of it */
	EFFECT_OPENS,		/* the same once the descriptor is closed */
	EFFECT_CLOSES,
	EFFECT_LASTS,
	EFFECT_DEPENDS,		/* on the exact state of other threads and their files */
};

/* Call it before the model takes the event in. @thread is running, on a covered CPU. */
enum effect effect_of(struct model *model, const struct thread *thread, const struct event *event);

#endif /* LTTREPORT_EFFECT_H */
