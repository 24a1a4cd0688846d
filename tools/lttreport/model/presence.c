// SPDX-License-Identifier: GPL-2.0
#include "descriptors.h"
#include "modes.h"
#include "presence.h"

void cpu_vacate(struct model *model, struct cpu *cpu)
{
	struct thread *thread = cpu->current;

	settle(model, thread);
	thread->cpu = NULL;
	thread->place = PLACE_UNSEEN;
	cpu->current = &cpu->nobody;
	cpu->nobody.place = PLACE_CPU;
	cpu->nobody.cpu = cpu;
	cpu->nobody.since = model->now;
	cpu->nobody.depth = 0;
}

void thread_end(struct model *model, struct thread *thread)
{
	if (thread->cpu)
		cpu_vacate(model, thread->cpu);
	settle(model, thread);
	call_end(model, thread, CALL_DIED);
	descriptors_release(model, thread);
	thread->place = PLACE_DEAD;
	thread->end = model->now;
	thread_bury(model, thread);
}

/* The earliest time from which a thread that is met now may have existed. */
static u64 earliest_begin(const struct model *model, bool reused)
{
	if (!model->sees_all)
		return model->now;
	/* A dump would have had it, so its fork was lost since. */
	if (reused || (model->dump_ended && model->gap_time > model->dump_ended))
		return model->uncovered || reused ? model->now : model->covered_time;
	return model->trace->begin;
}

struct thread *thread_get(struct model *model, int tid, int pid)
{
	struct thread *thread = thread_find(model, tid);
	struct process *process;

	if (thread && thread->place != PLACE_DEAD) {
		thread_set_pid(model, thread, pid);
		if (pid == TID_UNKNOWN || pid == thread->process->pid)
			return thread;
		/* It died, and its id was used again, out of sight. */
		thread_end(model, thread);
	}
	process = process_find_living(model, pid) ?: process_new(model, pid);
	thread = thread_new(model, tid, process, earliest_begin(model, thread));
	descriptors_join(model, thread);
	return thread;
}

/* Until its pid is known, a thread is alone in a process without one. */
void thread_set_pid(struct model *model, struct thread *thread, int pid)
{
	struct process *process;

	if (pid == TID_UNKNOWN || thread->process->pid != TID_UNKNOWN)
		return;
	process = process_find_living(model, pid);
	if (!process) {
		process_set_pid(model, thread->process, pid);
		return;
	}
	thread_change_process(thread, process);
	descriptors_join(model, thread);
}
