// SPDX-License-Identifier: GPL-2.0
/*
 * Perfetto expects each switch on a CPU to begin with the thread that the last one ended with.
 * A trace breaks that chain at a gap, under a filter and at the start of a window. So a switch
 * is written whenever the model has another thread on a CPU, and the recorded switch only adds
 * the priority and the reason.
 */
#include "report/missing.h"
#include "scheduling.h"

enum { BUNDLE_CPU = 1, BUNDLE_EVENT };
enum { EVENT_TIME = 1, EVENT_TID, EVENT_SWITCH = 4, EVENT_WAKING = 20 };
enum { SWITCH_PREV = 1, SWITCH_PREV_STATE = 4, SWITCH_NEXT };
enum { WAKING_THREAD = 1 };

/*
 * The values of prev_state in Linux 4.4, which Perfetto assumes. It has no state for a thread that
 * is lost from sight. TASK_NOLOAD stands for that, since no kernel reports that flag alone.
 */
enum prev_state {
	PREV_RUNNABLE = 0,
	PREV_SLEEPING = 1,
	PREV_UNINTERRUPTIBLE = 2,
	PREV_STOPPED = 4,
	PREV_DEAD = 16,
	PREV_UNKNOWN = 1024,
};

#define PRIO_UNKNOWN	(-1)
/* LTTng takes this off a priority. */
#define REALTIME_PRIOS	100

struct processor {
	const struct thread *shown;	/* by the last switch that was written */
	int shown_prio;

	/* From its last recorded switch. */
	u64 time;
	const struct thread *prev;
	enum prev_state prev_state;
	int next_tid, next_prio;
};

/* Where an event happens. */
struct context {
	unsigned int cpu;
	int tid;
};

struct sleeper {
	bool woken;		/* Perfetto has been told, and the thread has not run since */
	struct context waker;
	u64 waking;		/* the time of a sched_waking that awaits its sched_wakeup, or 0 */
};

struct scheduling {
	struct sequence *sequence;
	const struct model *model;
	GArray *processors, *sleepers;	/* by number, and by serial */
};

static struct processor *processor_of(struct scheduling *scheduling, unsigned int cpu)
{
	if (cpu >= scheduling->processors->len)
		g_array_set_size(scheduling->processors, cpu + 1);
	return &g_array_index(scheduling->processors, struct processor, cpu);
}

static int tid_of(const struct scheduling *scheduling, const struct thread *thread,
		  unsigned int cpu)
{
	if (thread_is_real(thread))
		return ids_tid(scheduling->sequence->ids, thread);
	return thread->tid ? ids_cpu_tid(scheduling->sequence->ids, cpu) : 0;
}

/* Both events describe a thread by three fields in a row. */
static void put_thread(GString *out, unsigned int first, const struct thread *thread, int tid,
		       int prio)
{
	put_raw_text(out, first, thread_is_real(thread) ? thread->comm :
				 tid ? UNKNOWN_THREAD : "swapper");
	protobuf_number(out, first + 1, tid);
	protobuf_number(out, first + 2, prio);
}

/* This frees @fields. */
static void write_event(struct scheduling *scheduling, const struct context *context, u64 time,
			unsigned int type, GString *fields)
{
	GString *out = sequence_begin(scheduling->sequence, PACKET_FTRACE_EVENTS, time);
	size_t event;

	protobuf_number(out, BUNDLE_CPU, context->cpu);
	event = protobuf_begin(out, BUNDLE_EVENT);
	protobuf_number(out, EVENT_TIME, time);
	protobuf_number(out, EVENT_TID, context->tid);
	protobuf_message(out, type, fields);
	protobuf_end(out, event);
	sequence_end(scheduling->sequence);
}

static enum prev_state reason_for_leaving(const struct processor *processor, u64 time)
{
	if (!thread_is_real(processor->shown))
		return PREV_SLEEPING;
	if (processor->prev == processor->shown && processor->time == time)
		return processor->prev_state;
	return PREV_UNKNOWN;
}

/* @next has been on @cpu since @time. */
static void show(struct scheduling *scheduling, const struct cpu *cpu, const struct thread *next,
		 u64 time)
{
	struct processor *processor = processor_of(scheduling, cpu->id);
	struct context context = { .cpu = cpu->id };
	GString *fields;

	if (processor->shown == next)
		return;
	processor->shown = processor->shown ?: &cpu->idle;
	context.tid = tid_of(scheduling, processor->shown, cpu->id);
	fields = g_string_new(NULL);
	put_thread(fields, SWITCH_PREV, processor->shown, context.tid, processor->shown_prio);
	protobuf_number(fields, SWITCH_PREV_STATE, reason_for_leaving(processor, time));

	processor->shown = next;
	processor->shown_prio = processor->prev && processor->next_tid == next->key ?
				processor->next_prio : PRIO_UNKNOWN;
	put_thread(fields, SWITCH_NEXT, next, tid_of(scheduling, next, cpu->id),
		   processor->shown_prio);
	write_event(scheduling, &context, time, EVENT_SWITCH, fields);
	if (thread_is_real(next))
		thread_slot(scheduling->sleepers, struct sleeper, next)->woken = false;
}

static enum prev_state prev_state_of(const struct thread *thread, const struct event *event)
{
	switch (event_task_state(event, F_prev_state)) {
	case TASK_RUNNABLE:
		return PREV_RUNNABLE;
	case TASK_STOPPED:
		return PREV_STOPPED;
	case TASK_DEAD:
		return PREV_DEAD;
	case TASK_DEAD_IF_EXITING:
		return thread->exiting ? PREV_DEAD : PREV_SLEEPING;
	default:
		/* ltt and LTTng have the kernel's number for this one. */
		return event_int(event, F_prev_state) == PREV_UNINTERRUPTIBLE ?
		       PREV_UNINTERRUPTIBLE : PREV_SLEEPING;
	}
}

static void note_switch(struct scheduling *scheduling, const struct thread *current,
			const struct event *event)
{
	struct processor *processor = processor_of(scheduling, event->cpu);
	const int base = scheduling->model->trace->lttng ? REALTIME_PRIOS : 0;
	/* In a second thread's exec, two threads of a process exchange ids without an event. */
	const bool matches = event_int(event, F_prev_tid) == current->key ||
			     event_int(event, F_prev_pid) == thread_pid(current);

	processor->time = event->time;
	processor->prev = current;
	processor->prev_state = matches ? prev_state_of(current, event) : PREV_UNKNOWN;
	processor->next_tid = event_int(event, F_next_tid);
	processor->next_prio = event_has(event, F_next_prio) ?
			       (int16_t)event_int(event, F_next_prio) + base : PRIO_UNKNOWN;
}

/* An interrupt's waking is given to tid 0, so that the interrupted thread is not blamed. */
static struct context waker_of(const struct scheduling *scheduling, const struct thread *current,
			       const struct event *event)
{
	struct context waker = { .cpu = event->cpu };

	if (event_int_or(event, F_waker_tid, !is_interrupted(current)))
		waker.tid = tid_of(scheduling, current, event->cpu);
	return waker;
}

static void write_waking(struct scheduling *scheduling, const struct thread *thread,
			 const struct context *waker, u64 time)
{
	GString *fields = g_string_new(NULL);

	put_thread(fields, WAKING_THREAD, thread, ids_tid(scheduling->sequence->ids, thread),
		   PRIO_UNKNOWN);
	write_event(scheduling, waker, time, EVENT_WAKING, fields);
	thread_slot(scheduling->sleepers, struct sleeper, thread)->woken = true;
}

/*
 * Perfetto ends a sleep only at sched_waking, and ignores one for a thread that has yet to
 * leave its CPU. If the waking came that early or is missing, one is written at the wake-up.
 */
static void wake(struct scheduling *scheduling, const struct thread *current,
		 const struct event *event)
{
	const int tid = event_int(event, F_tid);
	const struct thread *thread = tid > 0 ? thread_find(scheduling->model, tid) : NULL;
	struct sleeper *sleeper;

	if (!thread || thread->place == PLACE_DEAD)
		return;
	sleeper = thread_slot(scheduling->sleepers, struct sleeper, thread);
	if (event->type != EV_sched_wakeup)
		sleeper->waker = waker_of(scheduling, current, event);
	else if (sleeper->waking <= scheduling->model->gap_time)
		sleeper->waker = (struct context){
			.cpu = event->cpu,
			.tid = ids_cpu_tid(scheduling->sequence->ids, event->cpu),
		};
	sleeper->waking = event->type == EV_sched_waking ? event->time : 0;
	if (!sleeper->woken && thread->place != PLACE_CPU && thread->place != PLACE_RUNQUEUE &&
	    host_overlaps(scheduling->sequence->host, event->time, event->time))
		write_waking(scheduling, thread, &sleeper->waker, event->time);
}

static void on_event(void *data, struct thread *current, const struct event *event)
{
	struct scheduling *scheduling = data;
	const struct host *host = scheduling->sequence->host;

	if (!current || event->type == EV_GAP_BEGIN || event->type == EV_GAP_END)
		return;
	/* It has been charged no time yet if it has only just arrived. */
	if (host_overlaps(host, event->time, event->time))
		show(scheduling, current->cpu, current, MAX(current->since, host->model->from));
	switch (event->type) {
	case EV_sched_switch:
		/* Past the window, the CPU's last thread within it may not have been shown yet. */
		if (event->time <= host->model->to)
			note_switch(scheduling, current, event);
		break;
	case EV_sched_waking:
	case EV_sched_wakeup:
	case EV_sched_wakeup_new:
		wake(scheduling, current, event);
		break;
	default:
		break;
	}
}

static void on_span(void *data, struct thread *thread, enum state state, u64 from, u64 to)
{
	if (thread->cpu)
		show(data, thread->cpu, thread, from);
}

struct scheduling *scheduling_watch(struct sequence *sequence)
{
	static const struct observer observer = { .event = on_event, .span = on_span };
	struct scheduling *scheduling = g_new(struct scheduling, 1);

	*scheduling = (struct scheduling){
		.sequence = sequence,
		.model = sequence->host->model,
		.processors = g_array_new(false, true, sizeof(struct processor)),
		.sleepers = g_array_new(false, true, sizeof(struct sleeper)),
	};
	if (scheduling->model->sees_switches) {
		host_want(sequence->host, "wakers are unknown", EV_sched_waking, EV_OTHER);
		model_watch(sequence->host->model, &observer, scheduling);
	}
	return scheduling;
}

/* Perfetto gives a thread's last run no length unless a switch ends it. */
void scheduling_finish(struct scheduling *scheduling)
{
	const struct model *model = scheduling->model;

	for (unsigned int i = 0; i < scheduling->processors->len; i++) {
		const struct thread *shown = processor_of(scheduling, i)->shown;
		const struct cpu *cpu = model->cpus->pdata[i];

		if (shown)
			show(scheduling, cpu, shown->tid ? &cpu->idle : &cpu->nobody,
			     MIN(model->to, model->trace->end));
	}
}
