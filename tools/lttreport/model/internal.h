/* SPDX-License-Identifier: GPL-2.0 */
/* What the parts of the model share, and reports have no use for. */
#ifndef LTTREPORT_MODEL_INTERNAL_H
#define LTTREPORT_MODEL_INTERNAL_H

#include "model.h"

/* Those of clone(), which are the same on every architecture. */
#define CLONE_SHARES_FS		0x200
#define CLONE_SHARES_FILES	0x400
#define CLONE_SAME_PARENT	0x8000

#define notify(model, hook, ...)					\
	do {								\
		for (unsigned int i_ = 0; i_ < (model)->nr_watchers; i_++) { \
			const struct watcher *w_ = &(model)->watchers[i_]; \
									\
			if (w_->observer->hook)				\
				w_->observer->hook(w_->data, __VA_ARGS__); \
		}							\
	} while (0)

/* model.c */
void model_step(struct model *model, const struct event *event);
void model_finish(struct model *model);

/* threads.c: who exists */
struct thread *thread_get(struct model *model, int tid, int pid);
void thread_set_pid(struct model *model, struct thread *thread, int pid);
void thread_set_comm(struct thread *thread, const char *comm);
void thread_take_id(struct model *model, struct thread *thread, int tid);
void thread_end(struct model *model, struct thread *thread);
void threads_event(struct model *model, struct thread *current, const struct event *event);
struct thread *threads_dumped(struct model *model, const struct event *event);
void threads_free(struct model *model);

/* schedule.c: where each thread is */
struct cpu *cpu_get(struct model *model, unsigned int id);
void schedule_event(struct model *model, struct cpu *cpu, const struct event *event);
void schedule_assume(struct model *model, struct cpu *cpu, int tid);
void schedule_dumped(struct model *model, struct thread *thread, const struct event *event);
void schedule_newborn(struct model *model, struct thread *thread);
void cpu_vacate(struct model *model, struct cpu *cpu);

/* modes.c: what it is doing there */
void charge(struct model *model, struct thread *thread, enum state state, u64 until);
void settle(struct model *model, struct thread *thread);
void modes_init(struct model *model);
void modes_event(struct model *model, struct thread *thread, const struct event *event);
void modes_forget(struct model *model, struct thread *thread);
void call_assume(struct model *model, struct thread *thread, const struct syscall *syscall);
void call_end(struct model *model, struct thread *thread, enum call_outcome outcome);

#endif /* LTTREPORT_MODEL_INTERNAL_H */
