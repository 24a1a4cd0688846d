/* SPDX-License-Identifier: GPL-2.0 */
/* Which threads, processes and cgroups there are, and how to find them. */
#ifndef LTTREPORT_REGISTRY_H
#define LTTREPORT_REGISTRY_H

#include "model.h"

/* The latest thread with this id, which may be dead; or NULL. */
struct thread *thread_find(const struct model *model, int tid);
/* The same for the id that @viewer uses for a thread of its own pid namespace. */
struct thread *thread_find_as_seen(const struct model *model, const struct thread *viewer,
				   int vtid);
const char *cgroup_path(const struct model *model, u64 cgroup);

/* A reference stands for a thread that may be freed meanwhile. 0 is none. */
static inline u64 thread_ref(const struct thread *thread)
{
	return thread && thread_is_real(thread) ? (u64)thread->number << 32 |
	       (thread->serial + 1) : 0;
}

/* NULL once it has been freed. */
static inline struct thread *thread_of(const struct model *model, u64 ref)
{
	struct thread *thread = ref ? model->threads->pdata[(u32)ref - 1] : NULL;

	return thread_ref(thread) == ref ? thread : NULL;
}

/* The rest is for the model itself. */
void registry_init(struct model *model);
void registry_free(struct model *model);

struct process *process_new(struct model *model, int pid);
struct process *process_find_living(const struct model *model, int pid);
void process_set_pid(struct model *model, struct process *process, int pid);

struct thread *thread_new(struct model *model, int tid, struct process *process, u64 begin);
void thread_change_process(struct thread *thread, struct process *process);
void thread_set_comm(struct thread *thread, const char *comm);
/* An exec from a second thread: @thread and the holder of @tid exchange ids. */
void thread_take_id(struct model *model, struct thread *thread, int tid);
void thread_learn_identity(struct model *model, struct thread *thread, const struct event *event);
/* It has died. This may free threads that died long before. */
void thread_bury(struct model *model, struct thread *thread);

/* Returns the id in an event that has a cgroup and its path. */
u64 cgroup_learn(struct model *model, const struct event *event);

#endif /* LTTREPORT_REGISTRY_H */
