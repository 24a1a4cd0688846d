/* SPDX-License-Identifier: GPL-2.0 */
/* What a thread is doing on a CPU, and the charging of time. */
#ifndef LTTREPORT_MODES_H
#define LTTREPORT_MODES_H

#include "model.h"

const char *state_name(enum state state);
/* False if the kernel could not give the events that mark this state. */
bool state_is_measured(const struct model *model, enum state state);
/* Whether it is serving an interrupt or a softirq. */
bool is_interrupted(const struct thread *thread);
void times_add(struct times *sum, const struct times *times);
/* Gives the cgroup of a thread's stay number @index, and its times there. False after the last. */
bool thread_stay(const struct model *model, const struct thread *thread, unsigned int index,
		 struct cgroup_stay *stay);

/* The rest is for the model itself. */
void charge(struct model *model, struct thread *thread, enum state state, u64 until);
void settle(struct model *model, struct thread *thread);
void modes_init(struct model *model);
/* Only for the types in model->sees. */
void modes_event(struct model *model, struct thread *thread, const struct event *event);
void modes_forget(struct model *model, struct thread *thread);
void call_assume(struct model *model, struct thread *thread, const struct syscall *syscall);
void call_end(struct model *model, struct thread *thread, enum call_outcome outcome);

#endif /* LTTREPORT_MODES_H */
