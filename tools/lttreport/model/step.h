/* SPDX-License-Identifier: GPL-2.0 */
/* A model as a whole: making it, and taking it through a trace event by event. */
#ifndef LTTREPORT_STEP_H
#define LTTREPORT_STEP_H

#include "model.h"

/* @needs has the bits of enum needs. */
struct model *model_new(struct trace *trace, u64 from, u64 to, unsigned int needs);
void model_free(struct model *model);
void model_watch(struct model *model, const struct observer *observer, void *data);
/* Silences the observers that were given @data. An observer may call this. */
void model_unwatch(struct model *model, const void *data);

void model_step(struct model *model, const struct event *event);
void model_finish(struct model *model);
/* Charges every thread and CPU up to model->now. */
void model_settle(struct model *model);
/* After that: forgets all times, and has the window begin now. */
void model_restart(struct model *model);

#endif /* LTTREPORT_STEP_H */
