/* SPDX-License-Identifier: GPL-2.0 */
/* Where each thread is: on a CPU, waiting for one, asleep, or out of sight. */
#ifndef LTTREPORT_SCHEDULE_H
#define LTTREPORT_SCHEDULE_H

#include "model.h"

struct cpu *cpu_new(struct model *model, unsigned int id);

static inline struct cpu *cpu_get(struct model *model, unsigned int id)
{
	struct cpu *cpu = id < model->cpus->len ? model->cpus->pdata[id] : NULL;

	return cpu ?: cpu_new(model, id);
}

void schedule_event(struct model *model, struct cpu *cpu, const struct event *event);
void schedule_assume(struct model *model, struct cpu *cpu, int tid);
void schedule_dumped(struct model *model, struct thread *thread, const struct event *event);
void schedule_newborn(struct model *model, struct thread *thread);

#endif /* LTTREPORT_SCHEDULE_H */
