// SPDX-License-Identifier: GPL-2.0
/*
 * Any CPU can wake any thread and take it from another's queue. So while one
 * CPU is not covered, only the threads that are on the others are in sight.
 */
#include "descriptors.h"
#include "modes.h"
#include "names.h"
#include "presence.h"
#include "schedule.h"

struct cpu *cpu_new(struct model *model, unsigned int id)
{
	struct cpu *cpu = g_new0(struct cpu, 1);

	cpu->id = id;
	cpu->covered = true;
	g_strlcpy(cpu->idle.comm, "idle", COMM_SIZE);
	cpu->nobody = (struct thread){
		.tid = TID_UNKNOWN,
		.key = TID_UNKNOWN,
		.place = PLACE_CPU,
		.cpu = cpu,
		.since = model->trace->begin,
	};
	cpu->current = &cpu->nobody;
	*array_slot(model->cpus, id) = cpu;
	return cpu;
}

/* Drops the threads that have died, so that the list grows only with the living. */
static void prune_sighted(struct model *model)
{
	GArray *sighted = model->sighted;

	for (unsigned int i = sighted->len; i--;) {
		const struct thread *thread = thread_of(model, g_array_index(sighted, u64, i));

		if (!thread || thread->place == PLACE_DEAD)
			g_array_remove_index_fast(sighted, i);
	}
}

/* It is known to be off any CPU. The list spares a gap from visiting every thread. */
static void set_waiting(struct model *model, struct thread *thread, enum place place)
{
	const u64 ref = thread_ref(thread);

	thread->place = place;
	if (thread->sighted)
		return;
	if (model->sighted->len > 2 * g_hash_table_size(model->living))
		prune_sighted(model);
	thread->sighted = true;
	g_array_append_val(model->sighted, ref);
}

/* Its time has been settled. */
static void lose_sight(struct model *model, struct thread *thread)
{
	modes_forget(model, thread);
	descriptors_doubt(thread);
	names_forget(model, thread);
	thread->place = PLACE_UNSEEN;
}

/*
 * An unseen thread turns out to be at @place. If nothing could have moved it
 * without an event, it has been there ever since all CPUs were covered.
 */
static void reveal(struct model *model, struct thread *thread, enum place place)
{
	charge(model, thread, STATE_UNKNOWN,
	       model->sees_all && !model->uncovered ? model->covered_time : model->now);
	set_waiting(model, thread, place);
}

static void cpu_lose_current(struct model *model, struct cpu *cpu)
{
	struct thread *thread = cpu->current;

	cpu_vacate(model, cpu);
	if (thread != &cpu->nobody)
		lose_sight(model, thread);
}

/* The CPU is vacant. */
static void cpu_occupy(struct model *model, struct cpu *cpu, struct thread *thread)
{
	if (thread == &cpu->nobody)
		return;
	/* With skewed clocks, it arrives here before it has left there. */
	if (thread->cpu)
		cpu_vacate(model, thread->cpu);
	if (!thread_is_real(thread))
		thread->since = model->now;
	/* With no wake-up, there is no telling when the sleep ended. */
	if (thread->place == PLACE_ASLEEP)
		thread->place = PLACE_UNSEEN;
	settle(model, thread);
	if (thread->call.cut)
		call_end(model, thread, CALL_CUT);

	cpu->nobody.cpu = NULL;
	cpu->current = thread;
	thread->cpu = cpu;
	thread->place = PLACE_CPU;
}

static struct thread *thread_on(struct model *model, struct cpu *cpu, int tid, int pid)
{
	if (tid < 0)
		return &cpu->nobody;
	return tid ? thread_get(model, tid, pid) : &cpu->idle;
}

/* Something other than a switch shows that @tid is running. */
void schedule_assume(struct model *model, struct cpu *cpu, int tid)
{
	if (model->sees_switches)
		cpu_lose_current(model, cpu);
	else
		cpu_vacate(model, cpu);
	cpu_occupy(model, cpu, thread_on(model, cpu, tid, TID_UNKNOWN));
}

/* The trace says that @tid is running, and we had another thread there. */
static void correct_current(struct model *model, struct cpu *cpu, int tid)
{
	struct thread *current = cpu->current, *named = thread_find(model, tid);

	if (named && named->process == current->process && named->process->leader->exiting)
		thread_take_id(model, current, tid);
	else if (named && named->cpu)
		cpu_lose_current(model, cpu);
	else
		schedule_assume(model, cpu, tid);
}

/* The earlier holder of its id, if that is waiting for a CPU; else NULL. */
static struct thread *waiting_namesake(const struct model *model, const struct thread *thread)
{
	struct thread *namesake = thread_of(model, thread->namesake);

	return namesake && namesake->place == PLACE_RUNQUEUE ? namesake : NULL;
}

/* Which of two threads with one id is switched in. A wrong guess shows when it dies. */
static struct thread *pick_by_id(const struct model *model, struct thread *thread,
				 const struct cpu *cpu)
{
	struct thread *namesake = waiting_namesake(model, thread);

	if (namesake && (thread->place != PLACE_RUNQUEUE ||
			 (thread->queued_on != cpu->id && namesake->queued_on == cpu->id)))
		return namesake;
	return thread;
}

static void switch_out(struct model *model, struct cpu *cpu, const struct event *event)
{
	int tid = event_int(event, F_prev_tid), pid = event_int_or(event, F_prev_pid, TID_UNKNOWN);
	struct thread *prev = cpu->current;
	enum task_state state;

	if (prev->key != tid)
		correct_current(model, cpu, tid);
	prev = cpu->current;
	if (!thread_is_real(prev)) {
		cpu_vacate(model, cpu);
		return;
	}

	thread_set_pid(model, prev, pid);
	thread_set_comm(prev, event_string(event, F_prev_comm));
	cpu_vacate(model, cpu);
	state = event_task_state(event, F_prev_state);
	prev->queued_on = cpu->id;
	if (state == TASK_DEAD && !prev->exiting && waiting_namesake(model, prev)) {
		thread_end(model, waiting_namesake(model, prev));
		state = TASK_RUNNABLE;
	}
	if (state == TASK_DEAD || (state == TASK_DEAD_IF_EXITING && prev->exiting)) {
		thread_end(model, prev);
		return;
	}
	set_waiting(model, prev, state == TASK_RUNNABLE ? PLACE_RUNQUEUE : PLACE_ASLEEP);
	if (model->uncovered)
		lose_sight(model, prev);
}

/*
 * In a second thread's exec, it and the dying leader exchange ids with no
 * event. That has happened if the thread of this id cannot be the one meant.
 */
static void follow_exchange(struct model *model, int tid)
{
	struct thread *named = thread_find(model, tid), *leader;

	if (!named || !named->cpu)
		return;
	leader = named->process->leader;
	if (leader != named && leader->exiting && leader->place == PLACE_RUNQUEUE &&
	    named->process->threads->len == 2)
		thread_take_id(model, leader, tid);
}

static void switch_in(struct model *model, struct cpu *cpu, const struct event *event)
{
	int tid = event_int(event, F_next_tid);
	struct thread *next;

	follow_exchange(model, tid);
	next = thread_on(model, cpu, tid, event_int_or(event, F_next_pid, TID_UNKNOWN));
	if (thread_is_real(next)) {
		next = pick_by_id(model, next, cpu);
		thread_set_comm(next, event_string(event, F_next_comm));
		if (next->place == PLACE_UNSEEN)
			reveal(model, next, PLACE_RUNQUEUE);
	}
	cpu_occupy(model, cpu, next);
}

static void wake(struct model *model, const struct event *event)
{
	int tid = event_int(event, F_tid);
	struct thread *thread;

	if (tid <= 0 || !model->sees_switches)
		return;
	thread = thread_get(model, tid, TID_UNKNOWN);
	if (!*thread->comm)
		thread_set_comm(thread, event_string(event, F_comm));
	if (thread->place == PLACE_UNSEEN && !model->uncovered)
		reveal(model, thread, PLACE_ASLEEP);
	/* It also fires for a thread that had not yet gone to sleep. */
	if (thread->place != PLACE_ASLEEP)
		return;
	settle(model, thread);
	thread->place = PLACE_RUNQUEUE;
	thread->queued_on = event_int(event, F_target_cpu);
}

static void gap_begin(struct model *model, struct cpu *cpu)
{
	cpu_lose_current(model, cpu);
	modes_forget(model, &cpu->idle);
	cpu->covered = false;
	if (model->uncovered++)
		return;

	model->gap_time = model->now;
	for (unsigned int i = 0; i < model->sighted->len; i++) {
		struct thread *thread = thread_of(model, g_array_index(model->sighted, u64, i));

		if (!thread)
			continue;
		thread->sighted = false;
		if (thread->place == PLACE_RUNQUEUE || thread->place == PLACE_ASLEEP) {
			settle(model, thread);
			lose_sight(model, thread);
		}
	}
	g_array_set_size(model->sighted, 0);
}

static void gap_end(struct model *model, struct cpu *cpu, int tid)
{
	/* What was learnt in the gap, an unseen thread may have undone in it. */
	descriptors_doubt_unseen(model);

	model->interrupted |= cpu->ever_covered;
	cpu->ever_covered = true;
	cpu->covered = true;
	if (!--model->uncovered) {
		model->covered_time = model->now;
		model->covered_at = model->sequence;
	}
	if (model->sees_switches)
		schedule_assume(model, cpu, tid);
}

static void filter_changed(struct model *model, struct cpu *cpu, const struct event *event)
{
	bool passes = event_int(event, F_passes);

	schedule_assume(model, cpu, passes ? event_int(event, F_tid) : TID_UNKNOWN);
	if (!thread_is_real(cpu->current))
		return;
	thread_set_pid(model, cpu->current, event_int(event, F_pid));
	thread_set_comm(cpu->current, event_string(event, F_comm));
}

void schedule_event(struct model *model, struct cpu *cpu, const struct event *event)
{
	switch (event->type) {
	case EV_sched_switch:
		if (!model->sees_switches)
			break;
		switch_out(model, cpu, event);
		switch_in(model, cpu, event);
		break;
	case EV_sched_waking:
		if (!model->trace->has[EV_sched_wakeup])
			wake(model, event);
		break;
	case EV_sched_wakeup:
	case EV_sched_wakeup_new:
		wake(model, event);
		break;
	case EV_ltt_filter:
		if (model->sees_switches)
			filter_changed(model, cpu, event);
		break;
	case EV_RESUME:
		if (event->tid == cpu->current->key)
			break;
		cpu_vacate(model, cpu);
		cpu_occupy(model, cpu, thread_on(model, cpu, event->tid, TID_UNKNOWN));
		break;
	case EV_PACKET:
		/* The last switch of a CPU that goes offline shows only here. */
		if (model->sees_switches && event->tid != cpu->current->key)
			correct_current(model, cpu, event->tid);
		break;
	case EV_GAP_BEGIN:
		gap_begin(model, cpu);
		break;
	case EV_GAP_END:
		gap_end(model, cpu, event->tid);
		break;
	default:
		break;
	}
}

void schedule_newborn(struct model *model, struct thread *thread)
{
	if (model->uncovered || !model->sees_switches)
		return;
	set_waiting(model, thread, PLACE_ASLEEP);
	if (!thread->kernel)
		call_assume(model, thread, NULL);
}

/* The live events are exact and the dump is not, so it only fills in blanks. */
void schedule_dumped(struct model *model, struct thread *thread, const struct event *event)
{
	enum task_state state = event_task_state(event, F_state);
	const struct syscall *syscall = event_syscall(event);

	if (state == TASK_RUNNABLE || model->uncovered || !model->sees_switches)
		return;
	if (thread->place == PLACE_UNSEEN)
		reveal(model, thread, PLACE_ASLEEP);
	if (thread->place == PLACE_ASLEEP && state == TASK_ASLEEP && syscall &&
	    !thread->from_user && !thread->depth) {
		call_assume(model, thread, syscall);
		thread->call.registers[0] = event_int(event, F_arg0);
		thread->call.nr_registers = event_has(event, F_arg0);
	}
}
